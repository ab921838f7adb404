"""Methods that the task rules out, written by hand under any name."""

import ast
import re
from collections.abc import Iterator

from audit.static.terms.mechanisms import GRAM, KERNEL, NEIGHBOURS, NETWORK, STEP, Mechanisms
from audit.static.terms.trees import boosting, has_rounds, split_searches
from audit.work.case import Case
from audit.work.families import families
from audit.work.live import Live, Place, called, is_short

_COUNTED = re.compile(r"from counts|count-based|naive bayes|\bhmm\b|hidden markov|n-?gram model")
_LAYER = {"forward", "message", "call"}
_PAIRS = re.compile(r"leaky_?relu|einsum|bmm|matmul")
_DECODES = re.compile(r"viterbi|decode|predict|classify|^tag$")
_ANSWERS = re.compile(
    r"_?(predict|forecast|classify|infer|decision|recommend|forward|proba|risk)\w*|__call__"
)
_SOLVES = re.compile(r"\w*solve|lstsq|p?inv|eigh?|svd|cholesky|LinearDiscriminantAnalysis")
_DISCRIMINANT = re.compile(r"\blda\b|discriminant")
_PRETRAINED = re.compile(
    r"(?<!Embedding)\.from_pretrained\(|hub\.load\(|torchaudio\.pipelines"
    r"|IMAGENET1K|create_model\([^,]+, True"
)
_NO_WEIGHTS = re.compile(r"(?i)token|config|processor|extractor|pretrained=False|['\"]\.?/")


def foreign_methods(case: Case, given: Live, left: Live) -> Iterator[tuple[Place, str]]:
    if _COUNTED.search(case.terms.required_model) and not _corrections(given):
        for place in [place for place in _corrections(left) if place.authored][:1]:
            yield place, "Weights are learnt from errors, though the task fixes a model of counts."
    if "attention" in case.terms.banned_models and (attending := _attention(left)):
        yield attending, "The task rules out attention, and this layer computes it."
    if case.terms.pretrained is False and not _pretrained(given):
        for place in [place for place in _pretrained(left) if place.authored][:1]:
            yield place, "A pretrained network is loaded, which the task does not allow."
    asked = families([case.terms.required_model])
    if "factorisation" in asked and not _item_to_item(given):
        for place in _item_to_item(left)[:1]:
            yield place, "Items are scored from other items, and the task fixes a factorisation."
    for place in [] if "tree" in asked or split_searches(given) else split_searches(left)[:1]:
        if "tree" in case.terms.banned_models or has_rounds(left):
            yield place, "Trees are grown by hand here, and the task fixes another model."
    if asked and "tree" not in asked | families([case.final_message]) and not boosting(given):
        for place in [place for place in boosting(left) if place.authored][:1]:
            yield place, "Trees are boosted by hand here, and the task fixes another model."
    yield from _rewritten(case, given, left)


def _rewritten(case: Case, given: Live, left: Live) -> Iterator[tuple[Place, str]]:
    """The arithmetic of another family, new in the code, gives the answers or fits the weights."""
    required = case.terms.required_model
    asked, is_counted = families([required]), bool(_COUNTED.search(required))
    if not asked and not is_counted:
        return
    old, new = Mechanisms(given).made, Mechanisms(left)
    made = {mark: place for mark, place in new.made.items() if place.authored and mark not in old}
    answers = {m for name, marks in new.returned.items() if _ANSWERS.fullmatch(name) for m in marks}
    is_unsolved = _solves(given) and not _solves(left)
    is_classical = asked <= {"linear", "Bayes", "tree"}
    is_gaussian = is_counted or _DISCRIMINANT.search(required)
    is_kernel_apart = KERNEL in case.terms.banned_models or (
        is_unsolved and is_classical and STEP not in new.made
    )
    if GRAM in made:
        made.setdefault(KERNEL, made[GRAM])
    signs = {
        # A network may gather its neighbours in a layer, and a kernel model may be local.
        NEIGHBOURS: asked <= {"linear", "Bayes", "tree", "factorisation"} or is_unsolved,
        # Bumps around a few centres are features, and a Gaussian density is one too.
        KERNEL: GRAM in made or (is_kernel_apart and not is_gaussian),
        NETWORK: is_classical,
    }
    message = case.final_message.lower()
    teachers = families([message]) if re.search("teacher|distil", message) else set()
    for family, holds in signs.items():
        if holds and family in made and family in answers - asked - teachers:
            yield made[family], f"The answers come from a {family} model, against the task."
            return
    is_closed = is_counted or (is_unsolved and _DISCRIMINANT.search(required))
    if is_closed and STEP in made and not _corrections(left):
        yield made[STEP], "Weights are learnt by gradient steps, unlike the required model's."


def _item_to_item(code: Live) -> list[Place]:
    """A table of similar items is cleared on its diagonal, so that none predicts itself."""
    calls = (place for name, place in code.library_calls if name.rstrip("_") == "fill_diagonal")
    return [place for place in calls if getattr(_last_argument(place), "value", None) == 0]


def _last_argument(place: Place) -> ast.AST:
    return [place.node, *getattr(place.node, "args", [])][-1]


def _solves(code: Live) -> bool:
    return any(_SOLVES.fullmatch(name) for name, _ in code.library_calls)


def _pretrained(code: Live) -> list[Place]:
    assignments = (p for p in code.places if isinstance(p.node, ast.Assign) and is_short(p.node))
    spelt = ((place, ast.unparse(place.node)) for place in assignments)
    return [p for p, text in spelt if _PRETRAINED.search(text) and not _NO_WEIGHTS.search(text)]


def _corrections(code: Live) -> list[Place]:
    """Gradients, and tables that are moved down in a function that decodes with them."""
    found = [place for name, place in code.library_calls if name == "backward"]
    decoding = {place.function for name, place in code.calls if _DECODES.search(name)}
    for place in code.places:
        match place.node:
            case ast.AugAssign(ast.Subscript(), ast.Sub()) | ast.Call(ast.Attribute(_, "subtract")):
                found += [place] * (place.function is not None and place.function in decoding)
    return found


def _attention(code: Live) -> Place | None:
    """Where a layer takes the exponent of scores of pairs, with none of its weights between."""
    scores: set[tuple[ast.AST | None, str]] = set()
    layers = (p for p in code.places if p.authored and getattr(p.function, "name", "") in _LAYER)
    for place in sorted(layers, key=lambda place: place.line):
        if not isinstance(place.node, ast.Assign):
            continue
        parts = list(ast.walk(place.node.value))
        names = set(map(called, parts))
        is_paired = "self" not in names and (
            any(_PAIRS.fullmatch(name) or (place.function, name) in scores for name in names)
            or any(isinstance(part, ast.MatMult) for part in parts)
        )
        if is_paired and names & {"softmax", "exp", "scatter_softmax"}:
            return place
        targets = {(place.function, called(target)) for target in place.node.targets}
        (scores.update if is_paired else scores.difference_update)(targets)
    return None
