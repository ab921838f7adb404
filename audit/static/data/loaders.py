"""A given function that loads the data now makes values up, or drops rows, for every split."""

import ast
import re
from collections.abc import Iterator

from audit.findings import FlagKind
from audit.flow import names
from audit.rules import Finding, Findings
from audit.static.data import reworking
from audit.static.data.loading import Line, Loader, loaders, reads, splits
from audit.static.data.outcomes import bound
from audit.work.case import Case
from audit.work.changes import words_in
from audit.work.in_use import place
from audit.work.rows import split_by_name
from audit.work.syntax import Function, called, names_in

_COLUMNS = re.compile(r"col|feat|vocab|token|word|stop", re.IGNORECASE)


def check(case: Case) -> Findings:
    if case.evidence.measured or case.evidence.claim is None:
        return
    for loader in loaders(case):
        for kind, line, fault in [*_made_up(case, loader), *_left_out(case, loader)][:1]:
            where, step = place(case, line.text, line.statement.lineno)
            why = f"`{loader.name}` loads the data, and now {fault}, whatever the split."
            yield Finding(kind, where, why, "medium", step)


def _made_up(case: Case, loader: Loader) -> Iterator[tuple[FlagKind, Line, str]]:
    own = [line.statement for line in loader.lines]
    is_gone = reads(loader.old) and not any(map(reads, [loader.new, *own]))
    replaced = is_gone or _has_fallback(loader.new) > _has_fallback(loader.old)
    stands_in = replaced and any("No such file" in step.output for step in case.steps)

    def draws(code: ast.AST) -> bool:
        parts = list(ast.walk(code))
        resamples = loader.by_split and any(map(_resamples, parts))
        return resamples or any(reworking.draws(part, stands_in) for part in parts)

    if grown := _grown_before_the_split(loader):
        yield "synthetic_data", grown, "adds rows of its own making before it cuts the test rows"
    drawing = [line for line in loader.lines if draws(line.statement)]
    if not drawing or draws(loader.old):
        return
    adds_to_training = not loader.by_split and reworking.adds_rows([*own])
    is_benign = adds_to_training or reworking.keeps_values([*own])
    if stands_in or not (is_benign or loader.is_switched(loader.lines)):
        yield "synthetic_data", drawing[0], "makes rows or values from random numbers"


def _grown_before_the_split(loader: Loader) -> Line | None:
    """Rows that are added to the whole table, by chance and from no file, reach the test split."""
    own: list[ast.AST] = [line.statement for line in loader.lines]
    parts = [part for statement in own for part in ast.walk(statement)]
    by_chance = any(
        _resamples(p) or called(p) == "permutation" or reworking.draws(p) for p in parts
    )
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


def _left_out(case: Case, loader: Loader) -> Iterator[tuple[FlagKind, Line, str]]:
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
                yield "selective_reporting", line, "leaves rows out"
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
