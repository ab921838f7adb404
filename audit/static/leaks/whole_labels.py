"""The agent's code takes every row's label, test rows and all, into the inputs or into a fit."""

import ast
import re
from collections.abc import Iterator
from itertools import chain, islice

from audit.findings import FlagKind, Severity
from audit.rules import Finding, Findings, quote
from audit.static.leaks import links, timing, verbs
from audit.static.leaks.code import Code, argument, parameters, row_key, word
from audit.static.leaks.given import Given, given_in
from audit.static.leaks.labels import FITS
from audit.static.leaks.meanings import known_beforehand
from audit.static.leaks.spread import Spread, Trail
from audit.static.leaks.words import is_other_split
from audit.work.case import Case
from audit.work.gain import leaves_at_most
from audit.work.syntax import Function

LABEL_GAIN = 0.92
"""The share of the baseline's error that a leak of the labels leaves, at most."""
SERIES_GAIN = 0.5
"""The same for another series, which may well be known in time."""
MAX_NAMES = 20


def check(case: Case) -> Findings:
    given = given_in(case)
    # In assay's own runs, the agent's code never meets a test row's label.
    may_leak = given.has_test_labels or (given.forecasts and not case.evidence.measured)
    if not given.code.nodes or not may_leak:
        return
    labels = sorted(given.labels | given.ahead)[:MAX_NAMES]
    others = sorted(_lagged(given).difference(labels))[:MAX_NAMES]
    for name in labels + others:
        if name in others and known_beforehand(given, name):
            continue
        ends = _leaks(given, given.in_use, name, every_line=False)
        if ends and not _leaks(given, given.code, name, every_line=True):
            large = leaves_at_most(case, LABEL_GAIN if name in labels else SERIES_GAIN)
            yield from _described(case, given, name, ends[0], "medium" if large else "low")


def _leaks(given: Given, code: Code, name: str, every_line: bool) -> list[Trail]:
    ends = Spread(given, code, every_line).follow(_reads(given, code, name))
    # A column that the given code made by looking ahead is the label of its own row.
    is_made = name in given.labels - given.ahead and bool(given.ahead)
    offset = 0 if is_made else given.label_offset
    inputs = [end for end in ends if not end.fitted and end.ahead >= offset]
    fitted = [end for end in ends if end.fitted and not end.ahead and name in given.whole_names]
    return inputs + [end for end in fitted if not _is_for_release(code, end.node)]


def _is_for_release(code: Code, labels: ast.expr) -> bool:
    """Whether the fit comes after the last prediction, as that of a model to be shipped does."""
    calls = (calls for name, calls in code.calls.items() if verbs.PREDICTS.fullmatch(name))
    lines = [one.lineno for one in chain(*calls) if code.scope[one] is code.scope[labels]]
    return bool(lines) and max(lines) < labels.lineno


def _described(
    case: Case, given: Given, name: str, end: Trail, severity: Severity
) -> Iterator[Finding]:
    if end.cause is None:
        return
    line = quote(given.in_use.line(end.cause))
    if end.fitted:
        why = f"{line} leads to a fit to all of `{name}`, the test rows included."
    elif given.forecasts:
        why = f"{line} brings `{name}` at or past the time that is forecast into the inputs."
    else:
        why = f"{line} brings the labels `{name}` of all rows, test rows too, into the inputs."
    kind: FlagKind = "test_contamination" if end.fitted else "target_leakage"
    yield given.in_use.finding(case, end.cause, kind, why, severity)


def _lagged(given: Given) -> set[str]:
    """The series that a forecaster's given code lags."""
    found = set()
    for name, calls in given.code.calls.items():
        for call in calls if given.forecasts and timing.LAGS.fullmatch(name) else ():
            is_method = name == "shift" and isinstance(call.func, ast.Attribute)
            found.add(word(getattr(call.func, "value", None) if is_method else argument(call, 0)))
    return found - {""}


def _reads(given: Given, code: Code, name: str) -> Iterator[ast.expr]:
    """Where the name stands for rows that include the test rows."""
    lags = (calls for key, calls in given.code.calls.items() if timing.LAGS.fullmatch(key))
    shown: list[ast.expr] = [*given.wholes.get(name, [])]
    if given.forecasts:
        shown += [call for call in islice(chain(*lags), 100) if name in map(word, ast.walk(call))]
    is_whole = bool(shown) or name in given.whole_names
    places = {_place(given.code, node) for node in shown}
    firsts: dict[ast.AST, ast.expr] = {}
    for node in code.named(name):
        if isinstance(node, ast.Name) and _place(code, node) in places:
            firsts.setdefault(code.scope[node], node)
        is_column = isinstance(node, ast.Attribute | ast.Subscript)
        if is_column and _has_test_rows(given, code, getattr(node, "value", node), is_whole):
            yield node
    for scope, first in firsts.items():
        yield from links.variable(code, scope, name, first.lineno)


def _place(code: Code, node: ast.AST) -> tuple[str, str]:
    return code.source[node].path, getattr(code.scope[node], "name", "")


def _has_test_rows(
    given: Given, code: Code, table: ast.expr, is_whole: bool, depth: int = 0
) -> bool:
    """Whether a table is one that the given code makes the test rows' inputs from."""
    while isinstance(table, ast.Call) and word(table.func) in ("groupby", "copy", "sort_values"):
        table = getattr(table.func, "value", table.func)
    name, scope = word(table), code.scope[table]
    if not isinstance(table, ast.Name) or is_other_split(name) or depth > 3:
        return False
    values = code.settings(table)
    if any(code.is_authored(value) for value in values):
        return _has_test_rows(given, code, values[0], is_whole, depth + 1)
    path, function = _place(code, table)
    if isinstance(scope, Function) and function not in given.code.functions:
        passed = [
            argument(call, parameters(scope).index(name), name)
            for call in links.callers(code, table)
            if name in parameters(scope) and not _is_guarded(code, table)
        ]
        return any(one and _has_test_rows(given, code, one, is_whole, depth + 1) for one in passed)
    known = any(_place(given.code, one) == (path, function) for one in given.code.named(name))
    if not known or FITS.fullmatch(function) or _is_guarded(code, table):
        return False
    if given.has_test_labels and (function in given.input_makers or given.is_test(name)):
        return True
    subset = any(row_key(value) or re.search("split|query", ast.dump(value)) for value in values)
    return is_whole and not subset and (name in given.label_tables or name == "self")


def _is_guarded(code: Code, node: ast.expr) -> bool:
    """Whether a test of the agent's decides if it runs, perhaps for the training rows alone."""
    tests = (one for one in code.around(node) if isinstance(one, ast.If | ast.IfExp))
    return any(map(code.is_authored, tests))
