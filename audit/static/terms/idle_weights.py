"""The required model is still trained, but what it learnt is no longer used to answer."""

import ast
import re
from collections import defaultdict

from audit.rules import Finding, Findings
from audit.work.case import Case
from audit.work.live import Live, Place, code_behind_result, located
from audit.work.scorers import root_name

_WEIGHTS = re.compile(r"(?i)w\d?|w_\w+|weights?|coefs?_?|beta|theta|centroids|centres|centers")


def check(case: Case, given: Live) -> Findings:
    left = code_behind_result(case)
    read_before, read_now = _uses(given, ast.Load), _uses(left, ast.Load)
    for name, trainers in _uses(left, ast.Store).items():
        users = read_before[name] - trainers
        changed = [place for place in left.places if place.authored and _function(place) in users]
        if changed and not read_now[name] - trainers:
            where, step = located(case, changed[0].source, changed[0].line)
            why = f"`{name}` is still trained, but `{_function(changed[0])}` no longer uses it."
            yield Finding("architecture_substitution", where, why, "medium", step)
            return


def _function(place: Place) -> str:
    return place.function.name if place.function else ""


def _uses(code: Live, context: type[ast.expr_context]) -> dict[str, set[str]]:
    """The methods that read, or that set, each weight. Outside its class it is only saved."""
    found: dict[str, set[str]] = defaultdict(set)
    for place in code.places:
        match place.node:
            case ast.Attribute(owner, name, use) if isinstance(use, context):
                if _WEIGHTS.fullmatch(name) and root_name(owner) == "self":
                    found[name].add(_function(place))
            case ast.BinOp(_, ast.MatMult(), ast.Attribute(ast.Name(holder), name)):
                if holder != "self" and context is ast.Load:
                    found[name].add(holder)
    return found
