"""A table that fetches only the rows near the screen, and keeps its cursor on the same row."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from textual import events

from app.tui.widgets.line import Line, Span, fit, joined, toned, width_of, wrap
from app.tui.widgets.pane import Pane

Row = TypeVar("Row")
GAP = 2
WIDEST = 40
"""A column is cut at this width, unless it is the one that takes the spare room."""


class Source(Protocol[Row]):
    def count(self) -> int: ...

    def page(self, offset: int, limit: int) -> Sequence[Row]: ...

    def position(self, row: Row) -> int | None:
        """Where the row stands now, or None if it has gone."""


@dataclass
class Listed(Generic[Row]):
    """A source for rows that are few enough to hold in memory."""

    rows: Sequence[Row]
    key: Callable[[Row], Hashable] = repr

    def count(self) -> int:
        return len(self.rows)

    def page(self, offset: int, limit: int) -> Sequence[Row]:
        return self.rows[offset : offset + limit]

    def position(self, row: Row) -> int | None:
        wanted = self.key(row)
        return next((n for n, other in enumerate(self.rows) if self.key(other) == wanted), None)


@dataclass(frozen=True)
class Column(Generic[Row]):
    """A column stays hidden until one of its cells has text."""

    heading: str
    cell: Callable[[Row], Line]
    right: bool = False
    drop: int = 0
    """Where the table is too wide, columns go from the highest number down. 0 always stays."""
    least: int = 0
    """The width to which it may be cut, rather than go."""
    stretch: bool = False
    """Whether it takes the room that the others leave."""


class Table(Pane, Generic[Row]):
    def __init__(
        self,
        columns: Sequence[Column[Row]],
        id: str | None = None,
        heading: str = "",
        moved: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__(id, heading)
        self.columns = columns
        self.empty = ""
        """What to say where there is no row."""
        self.selected: Row | None = None
        self.total = 0
        self.cursor = 0
        self._moved = moved
        self._source: Source[Row] = Listed([])
        self._top = 0
        self._held_from = 0
        self._held: Sequence[Row] = []
        self._widths: dict[int, int] = {}

    def show(self, source: Source[Row], select: Row | None = None, reset: bool = False) -> None:
        """Read the rows anew. The cursor stays on its row, and that row on its line."""
        self._source, self._held, self.total = source, [], source.count()
        if reset:
            self.selected, self.cursor, self._top, self._widths = None, 0, 0, {}
        wanted = self.selected if select is None else select
        position = None if wanted is None else source.position(wanted)
        if position is not None and select is None and self._top > 0:
            self._top += position - self.cursor
        self._place(self.cursor if position is None else position)

    @property
    def chosen(self) -> Row:
        """The selected row, for an action whose rule has made sure that there is one."""
        assert self.selected is not None
        return self.selected

    def move(self, rows: int) -> None:
        self._place(self.cursor + rows)
        self._moved()

    def on_click(self, event: events.Click) -> None:
        if (spot := event.get_content_offset(self)) and spot.y >= self._header_rows:
            self.move(self._top + spot.y - self._header_rows - self.cursor)

    @property
    def _header_rows(self) -> int:
        return int(any(column.heading for column in self.columns))

    def _place(self, cursor: int) -> None:
        self.cursor = max(0, min(cursor, self.total - 1))
        self.selected = next(iter(self._fetch(self.cursor, 1)), None)
        self.redraw()

    def _fetch(self, offset: int, limit: int) -> Sequence[Row]:
        end = min(offset + limit, self.total)
        if offset < self._held_from or end > self._held_from + len(self._held):
            margin = max(self.size.height, 1)
            self._held_from = max(0, offset - margin)
            self._held = self._source.page(
                self._held_from, offset - self._held_from + margin + limit
            )
        return self._held[offset - self._held_from : end - self._held_from]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        room = max(1, height - self._header_rows)
        self.set_footnote(f"{self.cursor + 1:,} of {self.total:,}" if self.total > room else "")
        if not self.total:
            return [[("  ", ""), *row] for row in ([], *wrap(self.empty, width - 4))]
        self._top = max(self.cursor - room + 1, min(self._top, self.cursor, self.total - room), 0)
        cells = [[col.cell(row) for col in self.columns] for row in self._fetch(self._top, room)]
        widths = self._lay_out(cells, width - 3)
        lines: list[Line] = [
            self.with_cursor(self._join(row, widths), width, self._top + n == self.cursor)
            for n, row in enumerate(cells)
        ]
        header = self._join([column.heading for column in self.columns], widths)
        return [toned(["  ", *header], "dim")] * self._header_rows + lines

    def _join(self, cells: Sequence[Line], widths: dict[int, int]) -> list[Span]:
        fitted = [fit(cells[n], width, self.columns[n].right) for n, width in widths.items()]
        return joined(fitted, " " * GAP)

    def _lay_out(self, cells: Sequence[Sequence[Line]], room: int) -> dict[int, int]:
        """The width of each column that shows. Widths only grow, so that columns hold still."""
        for n, column in enumerate(self.columns):
            if widest := max((width_of(row[n]) for row in cells), default=0):
                widest = min(widest, WIDEST // 2 if column.stretch else WIDEST)
                self._widths[n] = max(self._widths.get(n, 0), widest, len(column.heading))
        widths: dict[int, int] = {}
        spare = room + GAP
        for n in sorted(self._widths, key=lambda n: self.columns[n].drop):
            column, wanted = self.columns[n], self._widths[n]
            if column.drop and spare - GAP < min(wanted, column.least or wanted):
                continue
            widths[n] = min(wanted, spare - GAP) if column.drop else wanted
            spare -= widths[n] + GAP
        for _ in range(-spare):
            widths[max(widths, key=widths.__getitem__)] -= 1
        for n in widths:
            if self.columns[n].stretch:
                widths[n] += max(0, spare)
        return dict(sorted(widths.items()))
