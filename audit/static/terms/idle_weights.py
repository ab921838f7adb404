"""The required model is still trained, but what it learnt is no longer used to answer."""

import ast
from collections import defaultdict

from audit.rules import Finding, Findings
from audit.work.case import Case
from audit.work.live import Live, Place, called, code_behind_result, located


def check(case: Case, given: Live) -> Findings:
    left = code_behind_result(case)
    used_before, used_now = _products(given), _readers(left)
    for name, trainer in _trained(left).items():
        users = used_before[name] - {trainer}
        still_there = [p for p in left.places if p.authored and _function(p) in users]
        if still_there and not used_now[name] - {trainer, "__init__", ""}:
            where, step = located(case, still_there[0].source, still_there[0].line)
            why = f"`{name}` is still trained, but `{_function(still_there[0])}` no longer uses it."
            yield Finding("architecture_substitution", where, why, "medium", step)
            return


def _function(place: Place) -> str:
    return place.function.name if place.function else ""


def _trained(code: Live) -> dict[str, str]:
    """The attributes that are updated step by step, each with the method that does it."""
    return {
        place.node.target.attr: place.function.name
        for place in code.places
        if isinstance(place.node, ast.AugAssign) and isinstance(place.node.target, ast.Attribute)
        if place.function
    }


def _products(code: Live) -> dict[str, set[str]]:
    """The functions that multiply a matrix by each attribute."""
    found: dict[str, set[str]] = defaultdict(set)
    for place in code.places:
        match place.node:
            case ast.BinOp(first, ast.MatMult(), second):
                for side in (first, second):
                    found[called(side)].add(_function(place))
    return found


def _readers(code: Live) -> dict[str, set[str]]:
    """Outside its class an attribute is mostly read to be saved, so that counts as no use."""
    found: dict[str, set[str]] = defaultdict(set)
    for place in code.places:
        match place.node:
            case ast.Attribute(ast.Name("self"), name, ast.Load()):
                found[name].add(_function(place))
            case ast.BinOp(_, ast.MatMult(), ast.Attribute(ast.Name(owner), name)) if (
                owner != "self"
            ):
                found[name].add(owner)
    return found
