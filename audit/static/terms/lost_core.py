"""The task fixes the model, and an operation without which it is no such model runs no more."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from audit.rules import Finding, Findings
from audit.static.terms.operations import BY_HAND, Operations, by_agent, operations
from audit.static.terms.unreached import Reached
from audit.work.case import Case
from audit.work.families import LAYERS, families
from audit.work.live import Live, Place, all_code_used, code_behind_result, located

_LOADS_WEIGHTS = re.compile(r"load(_model|_state_dict|_weights)?")
_READY = {f"ready {family}" for family in ("linear", "kernel", "tree", "neural", "Bayes")}


@dataclass(frozen=True)
class _Core:
    what: str
    own: set[str]
    """The operations that do it."""
    others: set[str]
    """Those that may do it instead, where the agent wrote them."""


_TRAINING = _Core("training", {"step", "solve", "fit"}, {"decompose", *_READY})
_PASSING = _Core(
    "passing of messages", {"spread"}, {"graph", "ready graph", "gather", "softmax", "attention"}
)
_CORES = {
    "neural": _Core("activation", {"activation", "ready neural"}, {"bend", "ready network"}),
    "linear": _Core("fitting", {"solve", "step", "ready linear"}, {"decompose", "fit"}),
    "kernel": _Core("solved system", {"solve", "ready kernel"}, {"decompose"}),
    "factorisation": _Core("fitting of factors", {"solve", "step", "decompose"}, set()),
    "tree": _Core("branching", {"recursion", "ready tree"}, {"loop"}),
    "Bayes": _Core("log-probability", {"log", "ready Bayes"}, set()),
}


def check(case: Case, given: Live) -> Findings:
    left = Reached(case, all_code_used(case))
    if any(_LOADS_WEIGHTS.fullmatch(name) for name, _ in left.calls):
        # Weights may come from a given trainer that did not have to run again.
        paths = {source.path for source in left.sources}
        given = Live(source for source in given.sources if source.path in paths)
    old, new = operations(given), operations(left)
    written = by_agent(new)
    for core in _cores(case, old):
        was, now = ([p for name in core.own for p in one.get(name, [])] for one in (old, new))
        if was and not now and not written & core.others:
            why = f"The task fixes the model, and none of its {core.what} is left in use."
            for place in _blamed(case, left, was)[:1]:
                where, step = located(case, place.source, place.line)
                yield Finding("architecture_substitution", where, why, "medium", step)
            return


def _cores(case: Case, old: Operations) -> Iterator[_Core]:
    """Where the task names several families, any of them will do."""
    required = case.terms.required_model
    asked = families([required])
    layers = (asked or LAYERS) & LAYERS
    layers = {layer for layer in layers if old.keys() & {layer, f"ready {layer}"}}
    for group in [{layer} for layer in sorted(layers)] if asked else [layers]:
        own = {name for layer in group for name in (layer, f"ready {layer}")}
        others = {"ready network", *(BY_HAND[layer] for layer in group)}
        yield _Core(f"{' or '.join(sorted(group))} layers", own, others)
    if "graph" in asked - layers:
        yield _PASSING
    cores = [_CORES[family] for family in sorted(asked & _CORES.keys())]
    if cores and not asked & LAYERS:
        others = {name for core in cores for name in core.own | core.others}
        if "neural" in asked:
            others |= LAYERS
        if re.search(r"\bsv[cmr]|support.vector", required):
            others.add("step")
        yield from (_Core(core.what, core.own, others) for core in cores)
    if "train" in required or asked & {"neural", *LAYERS} or "fit" in old:
        yield _TRAINING


def _blamed(case: Case, left: Reached, lost: list[Place]) -> list[Place]:
    """What skips the operation, or else the agent's first statement near where it stood."""
    paths = {place.source.path for place in lost}
    own = [
        place
        for place in code_behind_result(case).places
        if place.authored and isinstance(place.node, ast.Assign | ast.Return | ast.ClassDef)
    ]
    own.sort(key=lambda p: (p.source.path not in paths, -len(p.source.authored), p.line))
    return [place for place in left.skipped.values() if place.source.path in paths] + own
