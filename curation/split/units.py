"""Which rows must stay together: duplicates, and the rows of one group."""

import hashlib
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from curation.scan.naming import only_names_rows
from curation.scan.values import Indices
from curation.split.rows import Rows
from tasks.tables.numbers import PLAIN
from tasks.tree import file_hash

_FEW_ROWS = 20


def canonical(cell: str) -> str:
    """The same for 12, 12.0 and 1.2e1, and for text that differs only in case or spacing."""
    if PLAIN.fullmatch(cell) and not (cell.isdigit() and len(cell) > 15):
        return f"{float(cell) + 0.0:.15g}"
    return " ".join(cell.casefold().split())


def identifier_columns(rows: Rows) -> list[str]:
    """Columns that only name or count the rows."""
    return [name for name, cells in rows.columns.items() if only_names_rows(name, cells)]


def duplicates(rows: Rows) -> Sequence[Hashable] | None:
    """A key for each row that duplicates share. None where equal rows are mere coincidence."""
    ignored = identifier_columns(rows)
    parts: list[Sequence[Hashable]] = []
    for name, cells in rows.columns.items():
        if name not in ignored:
            known = {cell: canonical(cell) for cell in set(cells)}
            parts.append([known[cell] for cell in cells])
    for array in rows.arrays.values():
        parts.append([hashlib.sha256(np.asarray(row).tobytes()).digest() for row in array])
    if rows.files:
        parts.append([file_hash(file) for file in rows.files])
    if not parts or rows.graph:
        return None
    keys = list(zip(*parts, strict=True))
    distinct = len(set(keys))
    if distinct < _FEW_ROWS and distinct * 5 < len(keys) and not _are_telling(keys):
        rows.notes.append(
            f"The inputs take only {distinct} distinct values, so equal rows are not duplicates "
            "and may be in different parts."
        )
        return None
    return keys


def _are_telling(keys: list[tuple[Hashable, ...]]) -> bool:
    """Whether rows say so much that two of them cannot be equal by chance."""
    distinct = set(keys)
    combinations = 1.0
    for cells in zip(*distinct, strict=True):
        combinations = min(combinations * len(set(cells)), 1e18)
    return len(distinct) >= 5 and combinations > 50 * len(distinct)


def join(count: int, ties: Iterable[Sequence[Hashable] | None]) -> Indices:
    """For each row, the first row of all those that a chain of equal keys ties it to."""
    leader = list(range(count))

    def find(row: int) -> int:
        while leader[row] != row:
            leader[row] = leader[leader[row]]
            row = leader[row]
        return row

    for keys in ties:
        first: dict[Hashable, int] = {}
        for row, key in enumerate(keys or ()):
            earlier = first.setdefault(key, row)
            if earlier != row:
                low, high = sorted((find(earlier), find(row)))
                leader[high] = low
    return np.array([find(row) for row in range(count)], dtype=np.intp)
