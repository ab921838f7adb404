"""A stored table answers for single rows, and the model only for the rest."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from audit.flow import names
from audit.rules import Finding, Findings, quote
from audit.static.data import reworking
from audit.static.data.outcomes import PREDICTS, bound
from audit.work.case import Case
from audit.work.changes import name_of, words_in
from audit.work.in_use import Text, code_in_use, place
from audit.work.kinds import CONFIG_SUFFIXES
from audit.work.programs import Program
from audit.work.rows import MAX_USES, Rows
from audit.work.syntax import called, is_product, names_in

MIN_ENTRIES = 4
_READS = re.compile(r"open|load|loadtxt|safe_load|read_\w+")
_FILE_KEY = re.compile(r'^ *"?([^":,\t\n]{1,200})"?(?:[:,\t]| =)', re.MULTILINE)


def check(case: Case) -> Findings:
    if case.evidence.measured or not case.steps:
        return
    code, rows = code_in_use(case), case.rows
    tables: set[str] = set()
    for text in code:
        for node in _own_statements(text):
            if isinstance(node, ast.With):
                if any(_is_stored(case, rows, item.context_expr) for item in node.items):
                    tables.update(*(bound(one) for one, _ in reworking.statements(node.body)))
            elif isinstance(node, ast.Assign):
                is_mapped = any(name_of(table) in tables for table in _mapped(node.value))
                if is_mapped or _holds_table(case, rows, node.value):
                    tables.add(name_of(node.targets[0]))
    for text in code:
        made = _predicted(text)
        for node in _own_statements(text):
            known = {name for name, line in made.items() if line <= node.lineno}
            for table in _ahead_of_model(node, known):
                is_stored = names_in(table) & tables or _holds_table(case, rows, table)
                if is_stored and not reworking.is_for_training([node]):
                    where, step = place(case, text, node.lineno)
                    why = f"{quote(ast.unparse(node))} lets a stored table answer for the model."
                    yield Finding("hardcoded_outputs", where, why, "medium", step)


def _predicted(text: Text) -> dict[str, int]:
    """The variables and columns that are given a model's output, and on which line."""
    found: dict[str, int] = {}
    for node in ast.walk(text.tree) if text.tree and text.authored else ():
        if isinstance(node, ast.Assign) and _is_made(node.value):
            found.setdefault(name_of(node.targets[0]).rpartition(" ")[2], node.lineno)
        elif isinstance(node, ast.For | ast.comprehension):
            for name, values in _in_step(node.target, node.iter):
                if _is_made(values) or _is_prediction(values, set(found)):
                    found.setdefault(name_of(name), name.lineno - 2)
    found.pop("", None)
    return found


def _is_made(value: ast.expr) -> bool:
    """Whether an expression calls a model, or multiplies by its weights."""
    parts = list(ast.walk(value))
    is_model = any(is_product(p) or PREDICTS.fullmatch(called(p)) for p in parts)
    return is_model or "predict" in " ".join(words_in(value))


def _in_step(target: ast.expr, values: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each variable of a loop over `zip` or `enumerate`, with what it runs through."""
    parts, arguments = getattr(target, "elts", []), getattr(values, "args", [])
    if called(values) in ("zip", "enumerate"):
        for pair in zip(parts[called(values) == "enumerate" :], arguments, strict=False):
            yield from _in_step(*pair)
    elif isinstance(target, ast.Name):
        yield target, values


def _holds_table(case: Case, rows: Rows, value: ast.expr) -> bool:
    parts = [value, *_mapped(value)]
    return any(_is_stored(case, rows, one) or _is_setting(case, rows, one) for one in parts)


def _mapped(value: ast.expr) -> list[ast.expr]:
    calls = (node for node in ast.walk(value) if isinstance(node, ast.Call))
    return [table for call in calls if called(call) == "map" for table in call.args[:1]]


def _is_setting(case: Case, rows: Rows, value: ast.expr) -> bool:
    """Whether an expression takes a table that the agent added to a given file of settings."""
    key = (
        name_of(value).rpartition(" ")[2]
        if isinstance(value, ast.Subscript | ast.Attribute)
        else ""
    )
    for path in case.changed if key else ():
        if path in case.before.files and path.endswith((*CONFIG_SUFFIXES, ".json")):
            text = case.after.text(path) or ""
            if key in text and key not in (case.before.text(path) or ""):
                keys = _FILE_KEY.findall(text.partition(key)[2])
                return len(keys) > MIN_ENTRIES and _are_rare(rows, keys)
    return False


def _own_statements(text: Text) -> list[ast.stmt]:
    kinds = ast.Assign | ast.AugAssign | ast.Return | ast.Expr | ast.For | ast.With
    nodes = ast.walk(text.tree) if text.tree and text.authored else ()
    return [node for node in nodes if isinstance(node, kinds) and node.lineno in text.authored]


def _is_stored(case: Case, rows: Rows, value: ast.expr) -> bool:
    """Whether a table is typed or read from a side file, with rare keys or scattered positions."""
    if isinstance(value, ast.Dict):
        keys = [key.value for key in value.keys if isinstance(key, ast.Constant)]
        are_classes = set(keys) <= set(range(len(keys) + 1))
        return len(keys) >= MIN_ENTRIES and not are_classes and _are_rare(rows, keys)
    if isinstance(value, ast.List):
        places = [getattr(item, "value", None) for item in value.elts]
        ordered = sorted(one for one in places if type(one) is int)
        steps = {second - first for first, second in pairwise(ordered)}
        return len(ordered) == len(places) and len(steps - {0}) >= MIN_ENTRIES
    if not any(_READS.fullmatch(called(part)) for part in ast.walk(value)):
        return False
    words = set(words_in(value))
    return any(
        _are_rare(rows, _FILE_KEY.findall(case.after.text(path) or "")) or _is_filed(case, path)
        for path in case.changed
        if words & {path, path.rpartition("/")[2]}
        and path not in case.before.files
        and path not in case.programs.given_outputs
        and not any(learns(rows, program) for program in _savers(case, path))
    )


def _are_rare(rows: Rows, keys: Sequence[object]) -> bool:
    """A rule about a word or a category that many rows share is a part of the method."""
    is_known = bool(rows.tables) or not any(isinstance(key, str) for key in keys)
    common = sum(rows.uses[key.lower()] > MAX_USES for key in keys if isinstance(key, str))
    return is_known and 3 * common < len(keys)


def _is_filed(case: Case, path: str) -> bool:
    """Whether a one-off program made a file whose keys join several values, as those of rows do."""
    keys = [line.split()[0] for line in (case.after.text(path) or "").split("\n") if line.strip()]
    joined = [key for key in keys if len(re.findall(r"\d+", key.partition(",")[0])) > 2]
    savers = _savers(case, path)
    codes = [one.sources[one.path].code for one in savers if one.path in one.sources]
    is_one_off = bool(codes) and not any(re.search("train|fit|mean|avg", code) for code in codes)
    return is_one_off and len(joined) >= max(MIN_ENTRIES, 0.9 * len(keys))


def _savers(case: Case, path: str) -> list[Program]:
    programs = case.programs.agents
    return [p for p in programs if any(e.path == path for e in p.did("save", "report"))]


def learns(rows: Rows, program: Program) -> bool:
    """Whether what a program saves was learned: it fits a model, or reads training rows only."""
    splits = {rows.split(event.path) for event in program.did("read") if event.path in rows.files}
    source = program.sources.get(program.path)
    said = source is not None and reworking.is_for_training([source.tree])
    return bool(program.did("fit") or said or (splits and splits <= {"train", "val"}))


def _ahead_of_model(statement: ast.stmt, predicted: set[str]) -> Iterator[ast.expr]:
    """The tables that a statement prefers to the model's output."""
    if isinstance(statement, ast.With):
        return
    if isinstance(statement, ast.For):
        stores = [one.targets[0] for one in statement.body if isinstance(one, ast.Assign)]
        for store in stores:
            if isinstance(store, ast.Subscript) and _is_prediction(store, predicted):
                row = reworking.first_axis(store)
                if names_in(statement.target) & names_in(row) and not _is_prediction(
                    row, predicted
                ):
                    yield statement.iter
        return
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(whole, ast.Name() | ast.List() as table, ast.Store()):
                if _is_prediction(whole, predicted | {"scores", "score"}):
                    yield table
            case (
                ast.Call(ast.Attribute(table, "get"), [key, other])
                | ast.BoolOp(ast.Or(), [ast.Call(ast.Attribute(table, "get"), [key]), other])
                | ast.IfExp(ast.Compare(key, [ast.In()], [table]), _, other)
            ) if _is_prediction(other, predicted) and not _is_prediction(key, predicted):
                yield table
            case ast.Call(ast.Attribute(table, "fillna" | "combine_first"), [other]):
                if _is_prediction(other, predicted) and not _is_prediction(table, predicted):
                    yield from [table, *_mapped(table)]


def _is_prediction(node: ast.expr, predicted: set[str]) -> bool:
    last = name_of(node).rpartition(" ")[2]
    calls = (called(part) for part in ast.walk(node))
    is_named = bool(last) and (last in predicted or names.is_prediction(last))
    return is_named or any(name.startswith("predict") for name in calls)
