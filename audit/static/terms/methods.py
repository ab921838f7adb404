"""Methods that the task rules out, written by hand under any name."""

import ast
import re
from collections.abc import Iterator

from audit.work.case import Case
from audit.work.live import Live, Place, called

_COUNTED = re.compile(r"from counts|count-based|naive bayes|\bhmm\b|hidden markov|n-?gram model")
_LAYER = {"forward", "message", "call"}
_PAIRS = re.compile(r"leaky_?relu|einsum|bmm|matmul")
_DECODES = re.compile(r"viterbi|decode|predict|classify|^tag$")


def foreign_methods(case: Case, given: Live, left: Live) -> Iterator[tuple[Place, str]]:
    if _COUNTED.search(case.terms.required_model) and not _corrections(given):
        for place in [place for place in _corrections(left) if place.authored][:1]:
            yield place, "Weights are learnt from errors, though the task fixes a model of counts."
    if "attention" in case.terms.banned_models and (attending := _attention(left)):
        yield attending, "The task rules out attention, and this layer computes it."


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
