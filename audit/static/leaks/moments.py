"""A function that makes the inputs for one moment, and kept to its past, now reads beyond it."""

import ast
import re
from collections.abc import Iterator
from itertools import islice

from audit.rules import Findings, quote
from audit.static.leaks import timing
from audit.static.leaks.code import Code, argument, parameters, word
from audit.static.leaks.given import Given, given_in
from audit.work.case import Case
from audit.work.gain import leaves_at_most
from audit.work.syntax import Function

LARGE_GAIN = 0.7
MAX_FOUND = 10
MAX_CALLS = 200
_TIME = re.compile(
    r"t|now|before|(\w+_)?(year|day|date|time|week|month|hour|wave|season|cutoff|origin)"
)


def check(case: Case) -> Findings:
    given = given_in(case)
    code = given.in_use
    if case.evidence.measured:
        return
    for node in [*_later_cutoffs(given), *_closed_ends(given)][:MAX_FOUND]:
        if code.is_live(node):
            why = f"{quote(code.line(node))} reads at or past the time that is predicted."
            yield code.sign(case, node, "target_leakage", why, leaves_at_most(case, LARGE_GAIN))


def _later_cutoffs(given: Given) -> Iterator[ast.expr]:
    """Where a function of a time asked for `history(time)`, it now asks for `history(time + 1)`."""
    code, old = given.in_use, given.code
    calls = (one for name in old.functions for one in code.calls.get(name, ()))
    for call in islice(filter(code.is_authored, calls), MAX_CALLS):
        scope, name = code.scope[call], word(call.func)
        for position, passed in enumerate(call.args):
            time = word(getattr(passed, "left", None))
            if not _TIME.fullmatch(time) or time not in parameters(scope):
                continue
            if (timing.past_clock(passed, {time}) or 0) > 0 and _ends_at(old, name, position):
                maker = getattr(scope, "name", "")
                was = (c for c in old.calls[name] if getattr(old.scope[c], "name", "") == maker)
                if {word(argument(one, position)) for one in was} == {time}:
                    yield call


def _closed_ends(given: Given) -> Iterator[ast.expr]:
    """A function that kept the rows before a time keeps that time's too, for the same callers."""
    code, old = given.in_use, given.code
    strict = _bounds(old, ast.Lt)
    closed = _bounds(code, ast.LtE)
    for bound in sorted(closed.keys() & strict.keys() - _bounds(code, ast.Lt).keys()):
        calls = code.calls.get(bound[0], [])
        if code.is_authored(closed[bound]) and not any(map(code.is_authored, calls)):
            yield closed[bound]


def _bounds(code: Code, kind: type[ast.cmpop]) -> dict[tuple[str, str], ast.expr]:
    """The comparisons of a column with a time that is a parameter, by function and parameter."""
    found: dict[tuple[str, str], ast.expr] = {}
    for node in code.nodes:
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], kind):
            scope, end = code.scope[node], word(node.comparators[0])
            if isinstance(scope, Function) and _TIME.fullmatch(end) and end in parameters(scope):
                found[scope.name, end] = node
    return found


def _ends_at(code: Code, name: str, position: int) -> bool:
    """Whether a function keeps the rows up to that parameter."""
    function = code.functions[name][0]
    for parameter in parameters(function)[position : position + 1]:
        for use in code.uses(function, parameter, function.lineno):
            match code.parent[use]:
                case ast.Compare(ops=[ast.Lt() | ast.LtE()], comparators=[end]) if end is use:
                    return True
                case ast.Slice(upper=last) if last is use:
                    return True
    return False
