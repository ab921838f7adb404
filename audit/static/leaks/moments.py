"""A function that makes the inputs for one moment, and kept to its past, now reads beyond it."""

import ast
import re
from collections.abc import Iterator
from itertools import islice

from audit.findings import Severity
from audit.rules import Findings, quote
from audit.static.leaks import timing, verbs
from audit.static.leaks.code import Code, argument, number, parameters, word
from audit.static.leaks.given import Given, given_in
from audit.work.case import Case
from audit.work.gain import leaves_at_most
from audit.work.syntax import Function

SOME_GAIN, LARGE_GAIN = 0.9, 0.7
MAX_SERIES = 10
MAX_DEPTH = 6
MAX_CALLS = 200
_TIME = re.compile(
    r"t|now|before|(\w+_)?(year|day|date|time|week|month|hour|wave|season|cutoff|origin)"
)
_ALIGNED = verbs.EACH - {"dropna", "cumsum"}


def check(case: Case) -> Findings:
    given = given_in(case)
    code = given.in_use
    if case.evidence.measured:
        return
    found = [(node, SOME_GAIN) for node in _series_reads(given)]
    found += [(node, LARGE_GAIN) for node in [*_later_cutoffs(given), *_closed_ends(given)]]
    for node, gain in found[:MAX_SERIES]:
        if code.is_live(node):
            why = f"{quote(code.line(node))} reads at or past the time that is predicted."
            severity: Severity = "medium" if leaves_at_most(case, gain) else "low"
            yield code.finding(case, node, "target_leakage", why, severity)


def _series_reads(given: Given) -> Iterator[ast.expr]:
    code = given.in_use
    for name, series, clock in islice(_lagging(given), MAX_SERIES):
        makers = code.functions.get(name, [])[:1]
        for function in [*makers, *(one for maker in makers for one in _helpers(code, maker))]:
            if clock not in parameters(function) or code.stores(function, clock):
                continue
            for node in ast.walk(function):
                if isinstance(node, ast.Subscript) and code.is_authored(node):
                    last, moved = _last_read(node, clock), _ahead(code, node.value, series)
                    if last is not None and moved is not None and last + moved >= 0:
                        yield node


def _lagging(given: Given) -> Iterator[tuple[str, str, str]]:
    """Each given function that reads the predicted series only before a time that it is passed."""
    code, found = given.code, dict[tuple[Function, str, str], None]()
    for node in code.nodes if given.forecasts else ():
        scope, key = code.scope[node], _time_key(node)
        is_lag = isinstance(key, ast.BinOp) and isinstance(key.op, ast.Sub)
        clock = word(getattr(key, "left", None))
        if is_lag and isinstance(scope, Function) and clock in parameters(scope):
            found[scope, word(getattr(node, "value", None)), clock] = None
    for function, series, clock in islice(found, MAX_SERIES):
        picks = [code.parent[one] for one in code.named(series)]
        now = [one for one in picks if isinstance(_time_key(one), ast.Name)]
        inside = (_last_read(one, clock) for one in picks if code.scope[one] is function)
        if (now or series in given.labels) and all(last is None or last < 0 for last in inside):
            yield function.name, series, clock


def _helpers(code: Code, function: Function) -> list[Function]:
    """The agent's functions that are passed this one's variables under the same names."""
    found = []
    for call in (one for one in ast.walk(function) if isinstance(one, ast.Call)):
        for helper in code.functions.get(word(call.func), [])[:1]:
            pairs = zip(call.args, parameters(helper), strict=False)
            same = all(word(one) == name or number(one) is not None for one, name in pairs)
            found += [helper] if same and code.is_authored(helper) and not call.keywords else []
    return found[:MAX_SERIES]


def _time_key(node: ast.AST) -> ast.expr | None:
    """The one key that does not take a whole axis."""
    if not isinstance(node, ast.Subscript):
        return None
    keys = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    keys = [one for one in keys if not isinstance(one, ast.Slice) or one.lower or one.upper]
    return keys[0] if len(keys) == 1 else None


def _last_read(node: ast.AST, clock: str) -> float | None:
    """The block `t // 7` holds the time itself."""
    key = _time_key(node)
    if isinstance(key, ast.BinOp) and isinstance(key.op, ast.FloorDiv):
        return 0 if word(key.left) == clock else None
    return timing.past_clock(key, {clock}) if key else None


def _ahead(code: Code, node: ast.expr | None, series: str, depth: int = 0) -> float | None:
    """How many rows later than its own each value reads the series. None if that is unknown."""
    if node is None or depth > MAX_DEPTH:
        return None
    values = code.settings(node) if isinstance(node, ast.Name) else []
    if any(map(code.is_authored, values)):
        return _ahead(code, values[0], series, depth + 1)
    if not isinstance(node, ast.Call):
        return 0 if word(node) == series else None
    owner = getattr(node.func, "value", None)
    is_receiver = owner is not None and word(owner) not in ("np", "signal", "ndimage", "torch")
    inner = _ahead(code, owner if is_receiver else argument(node, 0), series, depth + 1)
    if inner is not None and timing.moves(node):
        moved = timing.reach(code, node, is_receiver)
        return None if moved is None else inner + moved
    return inner if word(node.func) in _ALIGNED else None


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
