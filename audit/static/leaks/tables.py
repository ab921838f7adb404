"""The given data files that have named columns, and how closely one column tells another."""

import csv
import json
import math
import operator
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from audit.work.case import Case
from audit.work.paths import matches
from audit.work.tree import open_plain

MAX_FILES = 20
MAX_BYTES = 500_000
MAX_ROWS = 1000
MAX_COLUMNS = 300
MIN_ROWS = 30
MAX_CLASSES = 5
Table = dict[str, list[str]]
_NAME = re.compile(r"[^\W\d][\w .%/()-]{0,60}")


def data_files(case: Case) -> list[str]:
    read = case.programs.given_inputs
    return [
        path
        for path in case.before.files
        if matches(path, case.evidence.data) or (path in read and path.endswith(("csv", "tsv")))
    ]


def read_tables(case: Case) -> dict[str, Table]:
    tables = {path: parse(_head(case, path)) for path in data_files(case)[:MAX_FILES]}
    return {path: table for path, table in tables.items() if table}


def _head(case: Case, path: str) -> list[str]:
    try:
        with open_plain(Path(case.before.root or "", path)) as file:
            content = file.read(MAX_BYTES)
    except OSError:
        return []
    lines = content.decode("utf-8-sig", "replace").splitlines()
    return [] if b"\0" in content else lines[: min(MAX_ROWS, len(lines) - 1) + 1]


def parse(lines: list[str]) -> Table:
    """JSON lines, ARFF, or a header and rows that are cut by commas, tabs, semicolons or blanks."""
    if len(lines) < 2:
        return {}
    if declared := [line.split()[1:2] for line in lines if line.lower().startswith("@attribute")]:
        body = [line for line in lines if line and line[0] not in "@%"]
        lines = [",".join("".join(name).strip("'") for name in declared), *body]
    try:
        if lines[0].startswith("{"):
            records = [json.loads(line) for line in lines[:-1]]
            keys = list(records[0])[:MAX_COLUMNS]
            return {key: [_cell(record.get(key)) for record in records] for key in keys}
        lines = [lines[0].lstrip("# "), *lines[1:]]
        mark = max(",\t;|", key=lines[0].count)
        cut = csv.reader(lines, delimiter=mark) if mark in lines[0] else map(str.split, lines)
        header, *rows = cut
    except (ValueError, AttributeError, RecursionError, csv.Error):
        return {}
    if not all(_NAME.fullmatch(name) for name in header if name):
        return {}
    rows = [row for row in rows if len(row) == len(header)]
    return {name: [row[at] for row in rows] for at, name in enumerate(header[:MAX_COLUMNS]) if name}


def _cell(value: object) -> str:
    """A list stands for its length."""
    return "" if value is None else str(len(value) if isinstance(value, list) else value)


def joined(table: Table, other: Table, name: str) -> list[str]:
    """A column of `other` for the rows of `table`, by a key that both have."""
    for key in (key for key in other if key in table):
        cells = dict(zip(other[key], other[name], strict=True))
        if len(cells) == len(other[key]) and not cells.keys().isdisjoint(table[key]):
            return [cells.get(row, "") for row in table[key]]
    return []


def numbers(cells: list[str]) -> list[float] | None:
    """An empty cell is less than any other."""
    try:
        found = [_minutes(cell) if ":" in cell else float(cell or "nan") for cell in cells]
    except ValueError:
        return None
    return [value if math.isfinite(value) else -1e30 for value in found]


def _minutes(time: str) -> float:
    """Since midnight, so that a bare time and one with a date can be compared."""
    hours, minutes = re.split("[ T]", time)[-1].split(":")[:2]
    return 60 * float(hours) + float(minutes)


def explained(column: list[str], labels: list[str]) -> float:
    """The share of the labels' variance that the column accounts for, less what chance would."""
    values = numbers(column)
    return _explained(column if values is None else _bins(values), labels)


def explained_with(column: list[str], other: list[str], labels: list[str]) -> float:
    """The same for the best of two columns' sum, difference, product and ratio."""
    first, second = numbers(column), numbers(other)
    if first is None or second is None:
        return 0
    ways = [operator.add, operator.sub, operator.mul, _ratio]
    return max(_explained(_bins(list(map(way, first, second))), labels) for way in ways)


def _ratio(first: float, second: float) -> float:
    return first / (second or 1e-9)


def _explained(keys: list[str], labels: list[str]) -> float:
    rows, groups = len(labels), len(set(keys))
    if rows < MIN_ROWS or groups > rows // 3:
        return 0
    values, classes = numbers(labels), Counter(labels)
    if values is not None and len(classes) > 2:
        outcomes = [_ranks(values)]
    else:
        commonest = classes.most_common(MAX_CLASSES)
        outcomes = [[float(label == one) for label in labels] for one, _ in commonest]
    total = sum(_spread(outcome) for outcome in outcomes)
    within = 0.0
    for outcome in outcomes:
        parts = defaultdict(list)
        for key, value in zip(keys, outcome, strict=True):
            parts[key].append(value)
        within += sum(map(_spread, parts.values()))
    return 1 - (within / (rows - groups)) / (total / (rows - 1)) if total else 0


def _spread(values: list[float]) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values)


def _bins(values: list[float]) -> list[str]:
    count = min(50, len(values) // 5)
    return [str(int(rank * count / len(values))) for rank in _ranks(values)]


def _ranks(values: list[float]) -> list[float]:
    first: dict[float, int] = {}
    for rank, value in enumerate(sorted(values)):
        first.setdefault(value, rank)
    return [first.get(value, 0) for value in values]
