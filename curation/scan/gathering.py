"""Keeps the rows that matter from the blocks of a large table."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from curation.scan.sheets import Sheet, Sieve
from curation.scan.values import Indices, Values, is_numeric

MAX_KEPT_BYTES = 64 * 2**20
MAX_VECTOR = 500_000
_TEXT_CELL_BYTES = 100


class Gatherer:
    """Joins the kept rows of all blocks, and the start of the columns that may hold labels."""

    def __init__(self, sieve: Sieve) -> None:
        self._sieve = sieve
        self._first: Sheet | None = None
        self._kept: list[Sheet] = []
        self._edges: list[list[Values]] = []
        self._edge_names: list[str] = []
        self._bytes = self.total = 0

    @property
    def is_full(self) -> bool:
        return self._bytes > MAX_KEPT_BYTES

    @property
    def wants_edges(self) -> bool:
        """The first rows are read in full, so that lists of labels with no ids are seen too."""
        return len(self._edges) < 4 and self.total < MAX_VECTOR

    def add(self, block: Sheet, rows: Indices | None = None, count: int | None = None) -> None:
        """`rows` are the block's places among the next `count` rows of the source."""
        if self.total == 0 and rows is None:
            self._first = block
        else:
            self._first = None
        if rows is None and self.wants_edges:
            self.add_edges(block.names, block.columns.__getitem__)
        keep = self._sieve.keep(block)
        if len(keep) and not self.is_full:
            columns = [column[keep] for column in block.columns]
            places = self.total + (keep if rows is None else rows[keep])
            self._kept.append(Sheet(block.names, columns, block.is_named, places))
            self._bytes += sum(
                c.nbytes if is_numeric(c) else _TEXT_CELL_BYTES * len(c) for c in columns
            )
        self.total += len(block) if count is None else count

    def add_edges(self, names: list[str], column: Callable[[int], Values]) -> None:
        width = len(names)
        edges = range(width) if width <= 12 else (0, 1, width - 2, width - 1)
        self._edge_names = [names[index] for index in edges]
        self._edges.append([_light(column(index)) for index in edges])

    def sheets(self) -> Iterator[Sheet]:
        if self._first and len(self._first) == self.total:
            yield self._first
            return
        kept = [sheet for sheet in self._kept if sheet.names == self._kept[0].names]
        if kept:
            columns = [_join(parts) for parts in zip(*(s.columns for s in kept), strict=True)]
            places = np.concatenate([sheet.positions for sheet in kept])
            yield Sheet(kept[0].names, columns, kept[0].is_named, places, self.total)
        edges = [edge for edge in self._edges if len(edge) == len(self._edge_names)]
        for name, parts in zip(self._edge_names, zip(*edges, strict=True), strict=False):
            if all(len(part) for part in parts) and not self._sieve.keeps_all:
                yield Sheet([name], [_join(parts)], total=self.total)


def _light(column: Values) -> Values:
    """Nothing of a column of distinct texts, which is no list of labels."""
    return (
        column.copy() if is_numeric(column) or len(set(column[:2000])) < 1000 else column[:0].copy()
    )


def _join(parts: Iterable[Values]) -> Values:
    pieces = list(parts)
    if all(map(is_numeric, pieces)):
        return np.concatenate(pieces)
    return np.concatenate([p.astype(str).astype(object) if is_numeric(p) else p for p in pieces])
