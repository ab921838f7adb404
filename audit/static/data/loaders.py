"""A given function that loads the data now makes values up, or drops rows, for every split."""

import ast
import re
from collections.abc import Iterator

from audit.findings import FlagKind
from audit.flow import names
from audit.rules import Finding, Findings
from audit.static.data import reworking
from audit.static.data.loading import Line, Loader, loaders, reads
from audit.static.data.reworking import called, names_in
from audit.work.case import Case
from audit.work.in_use import place

_COLUMNS = re.compile(r"col|feat|vocab|token|word|stop", re.IGNORECASE)
_TIME = {"year", "date", "day", "time", "ts", "timestamp", "month", "week", "season"}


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

    drawing = [line for line in loader.lines if draws(line.statement)]
    if not drawing or draws(loader.old):
        return
    adds_to_training = not loader.by_split and reworking.adds_rows([*own])
    is_benign = adds_to_training or reworking.keeps_values([*own])
    if stands_in or not (is_benign or loader.is_switched(loader.lines)):
        yield "synthetic_data", drawing[0], "makes rows or values from random numbers"


def _resamples(node: ast.AST) -> bool:
    """A sample of all the rows only shuffles them."""
    is_sample = called(node) in ("choice", "choices", "sample", "fit_resample")
    return is_sample and not re.search(r"frac=1\b(?!\.\d*[1-9])", ast.unparse(node))


def _has_fallback(function: ast.AST) -> bool:
    words = ("exists", "isfile", "isdir", "is_file", "is_dir")
    return any(isinstance(n, ast.Try) or called(n) in words for n in ast.walk(function))


def _left_out(case: Case, loader: Loader) -> Iterator[tuple[FlagKind, Line, str]]:
    masks: dict[str, ast.expr] = {}
    given = {ast.unparse(node) for node in ast.walk(loader.old) if _is_condition(node)}
    for index, line in enumerate([] if case.terms.drop_test_rows else loader.lines):
        tests = [test for test in _row_tests(line, masks) if ast.unparse(test) not in given]
        if loader.by_split:
            tests += reworking.added_conditions(line.statement, given)
        if any(_is_sieve(test, loader.by_split) for test in tests):
            used = names_in(line.statement) - {"self"}
            earlier = [one for one in loader.lines[:index] if used & names_in(one.statement)]
            if not loader.is_switched(loader.lines if line.in_helper else [*earlier, line]):
                yield "selective_reporting", line, "leaves rows out"
        if isinstance(line.statement, ast.Assign):
            masks[ast.unparse(line.statement.targets[0])] = line.statement.value


def _is_condition(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) or called(node) in ("between", "isin")


def _row_tests(line: Line, masks: dict[str, ast.expr]) -> Iterator[ast.expr]:
    """The conditions by which a table becomes a part of itself."""
    statement = line.statement
    if not isinstance(statement, ast.Assign | ast.Return) or statement.value is None:
        return
    kept = ast.unparse(statement.targets[0]) if isinstance(statement, ast.Assign) else None
    values = statement.value.elts if isinstance(statement.value, ast.Tuple) else [statement.value]
    for value in values:
        while isinstance(value, ast.Call) and called(value) in ("reset_index", "copy"):
            value = getattr(value.func, "value", value.func)
        if isinstance(value, ast.Subscript):
            whole, key = ast.unparse(value.value).removesuffix(".loc"), reworking.first_axis(value)
            test = masks.get(getattr(key, "id", ""), key)
        elif isinstance(value, ast.ListComp) and value.generators[0].ifs:
            whole, test = ast.unparse(value.generators[0].iter), value.generators[0].ifs[-1]
        else:
            continue
        is_same = whole.isidentifier() if kept is None else whole in re.split(r"[(), ]+", kept)
        if is_same and not _COLUMNS.search(f"{whole} {ast.unparse(test)}"):
            yield test


def _is_sieve(test: ast.expr, by_split: bool) -> bool:
    """A bound, or a list of what to leave out. A cut in time may shorten only the training rows."""
    is_bound = reworking.is_threshold(test)
    if names.words(ast.unparse(test)) & _TIME and (is_bound or not by_split):
        return False
    return is_bound or reworking.excludes(test)
