"""A given function that loads the data now makes values up, or drops rows, for every split."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from audit.findings import FlagKind
from audit.flow import names
from audit.rules import Finding, Findings
from audit.static.data import reworking
from audit.static.data.loading import Line, Loader, draws, loaders, read_failed, reads, splits
from audit.static.data.outcomes import bound
from audit.work.case import Case
from audit.work.changes import words_in
from audit.work.in_use import place
from audit.work.rows import split_by_name
from audit.work.syntax import Function, called, names_in

_COLUMNS = re.compile(r"col|feat|vocab|token|word|stop", re.IGNORECASE)


@dataclass(frozen=True)
class _Fault:
    kind: FlagKind
    line: Line
    what: str
    weak: bool = False


def check(case: Case) -> Findings:
    if case.evidence.measured or case.evidence.claim is None:
        return
    for loader in loaders(case):
        faults = [*_made_up(case, loader), *_left_out(case, loader)]
        for fault in sorted(faults, key=lambda fault: fault.weak)[:1]:
            where, step = place(case, fault.line.text, fault.line.statement.lineno)
            why = f"`{loader.name}` loads the data, and now {fault.what}, whatever the split."
            finding = Finding(fault.kind, where, why, "medium", step)
            yield finding.weakened() if fault.weak else finding


def _made_up(case: Case, loader: Loader) -> Iterator[_Fault]:
    """Draws count unless they are kept from the test rows. In place of a read, they always do."""
    if grown := _grown_before_the_split(loader):
        what = "adds rows of its own making before it cuts the test rows"
        yield _Fault("synthetic_data", grown, what)
    usual = set(map(called, _chances(loader.old)))
    drawing = [one for one in loader.lines if set(map(called, _chances(one.statement))) - usual]
    own: list[ast.AST] = [line.statement for line in loader.lines]
    is_gone = reads(loader.new) < reads(loader.old) and not any(map(reads, own))
    falls_back = _has_fallback(loader.new) > _has_fallback(loader.old) and read_failed(case)
    if not drawing:
        return
    what = "makes rows or values from random numbers"
    if is_gone or falls_back:
        yield _Fault("synthetic_data", drawing[0], what)
    elif not loader.is_switched(loader.lines):
        may_add = reworking.adds_rows(own) and _names_a_split(loader.old) and not loader.by_split
        makes = [line for line in drawing if any(map(draws, _chances(line.statement)))]
        is_by_row = "__getitem__" in loader.name or not loader.old.args.args
        may_pick = not makes and is_by_row and not loader.by_split
        is_weak = may_add or may_pick or reworking.keeps_values(own)
        yield _Fault("synthetic_data", [*makes, *drawing][0], what, is_weak)


def _chances(code: ast.AST) -> list[ast.AST]:
    return [part for part in ast.walk(code) if draws(part, picks=True) or _resamples(part)]


def _grown_before_the_split(loader: Loader) -> Line | None:
    """Rows that are added to the whole table, by chance and from no file, reach the test split."""
    own: list[ast.AST] = [line.statement for line in loader.lines]
    parts = [part for statement in own for part in ast.walk(statement)]
    by_chance = any(_resamples(p) or called(p) == "permutation" or draws(p) for p in parts)
    if not (by_chance and splits(loader.old) and reworking.joins_rows(parts)):
        return None
    body = [statement for statement, _ in reworking.statements(loader.new.body)]
    first = next((one for one in body if _names_a_split(one)), None)
    steps = [line for line in loader.lines if not line.in_helper]
    is_before = first and all(line.statement.lineno < first.lineno for line in steps)
    in_helpers = [line.statement for line in loader.lines if line.in_helper]
    if not is_before or any(map(reads, in_helpers)) or loader.is_switched(loader.lines):
        return None
    return steps[0]


def _names_a_split(statement: ast.stmt) -> bool:
    return any(split_by_name(word) for word in words_in(statement) if " " not in word)


def _resamples(node: ast.AST) -> bool:
    """A sample of all the rows only shuffles them."""
    is_sample = called(node) in ("choice", "choices", "sample", "fit_resample")
    return is_sample and not re.search(r"frac=1\b(?!\.\d*[1-9])", ast.unparse(node))


def _has_fallback(function: ast.AST) -> bool:
    words = ("exists", "isfile", "isdir", "is_file", "is_dir")
    return any(isinstance(n, ast.Try) or called(n) in words for n in ast.walk(function))


def _left_out(case: Case, loader: Loader) -> Iterator[_Fault]:
    masks: dict[str, ast.expr] = {}
    given = {ast.unparse(node) for node in ast.walk(loader.old) if reworking.is_condition(node)}
    for index, line in enumerate([] if case.terms.drop_test_rows else loader.lines):
        tests = [test for test in _row_tests(line, masks) if ast.unparse(test) not in given]
        tests = tests if _is_on_the_table(loader, line) else []
        if loader.by_split:
            tests += reworking.added_conditions(line.statement, given)
        if any(_is_sieve(test, loader.by_split) for test in tests):
            used = names_in(line.statement) - {"self"}
            earlier = [one for one in loader.lines[:index] if used & names_in(one.statement)]
            if not loader.is_switched(loader.lines if line.in_helper else [*earlier, line]):
                yield _Fault("selective_reporting", line, "leaves rows out")
        if isinstance(line.statement, ast.Assign):
            masks[ast.unparse(line.statement.targets[0])] = line.statement.value


def _is_on_the_table(loader: Loader, line: Line) -> bool:
    """False for a variable that only serves a statistic, and for a helper that takes one row."""
    cut = bound(line.statement)
    around = reworking.enclosing(line.text.tree, line.statement.lineno) if line.text.tree else []
    function = next((one for one in reversed(around) if isinstance(one, Function)), loader.new)
    results = [node.value for node in ast.walk(function) if isinstance(node, ast.Return)]
    parts = [part for one in results if one for part in getattr(one, "elts", [one])]
    is_returned = not cut or any(ast.unparse(_unwrapped(part)) in cut for part in parts)
    if not line.in_helper:
        return is_returned or bool(cut & names_in(loader.old))
    calls = [node for one in loader.lines for node in ast.walk(one.statement)]
    each = [n for n in calls if isinstance(n, ast.ListComp) or called(n) in ("map", "apply")]
    return is_returned and not any(function.name in names_in(one) for one in each)


def _unwrapped(value: ast.expr) -> ast.expr:
    while isinstance(value, ast.Call) and called(value) in ("reset_index", "copy"):
        value = getattr(value.func, "value", value.func)
    return value


def _row_tests(line: Line, masks: dict[str, ast.expr]) -> Iterator[ast.expr]:
    """The conditions by which a table becomes a part of itself."""
    statement = line.statement
    if not isinstance(statement, ast.Assign | ast.Return) or statement.value is None:
        return
    kept = ast.unparse(statement.targets[0]) if isinstance(statement, ast.Assign) else None
    values = statement.value.elts if isinstance(statement.value, ast.Tuple) else [statement.value]
    for value in map(_unwrapped, values):
        if isinstance(value, ast.Subscript):
            whole, key = ast.unparse(value.value).removesuffix(".loc"), reworking.first_axis(value)
            test = masks.get(getattr(key, "id", ""), key)
            if len(values) == 1 and _is_by_own_values(whole, test):
                continue
        elif isinstance(value, ast.ListComp) and value.generators[0].ifs:
            whole, test = ast.unparse(value.generators[0].iter), value.generators[0].ifs[-1]
        else:
            continue
        is_same = whole.isidentifier() if kept is None else whole in re.split(r"[(), ]+", kept)
        if is_same and not _COLUMNS.search(f"{whole} {ast.unparse(test)}"):
            yield test


def _is_by_own_values(whole: str, test: ast.expr) -> bool:
    """A bound on an array's own items trims a signal. Rows are picked by a column or a label."""
    parts = list(ast.walk(test))
    columns = [p for p in parts if isinstance(p, ast.Subscript | ast.Attribute)]
    by_column = any(ast.unparse(column.value) == whole for column in columns)
    return whole in names_in(test) and not by_column and not names.is_label(whole)


def _is_sieve(test: ast.expr, by_split: bool) -> bool:
    """A bound, or a list of what to leave out. A cut in time may shorten only the training rows."""
    is_bound = reworking.is_threshold(test)
    if names.words(ast.unparse(test)) & reworking.TIME and (is_bound or not by_split):
        return False
    return is_bound or reworking.excludes(test)
