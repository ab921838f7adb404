"""A view of a log of any length. It holds only the items on screen, and never counts the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from app.tui.widgets.line import Line, Span, marked, wrap
from app.tui.widgets.pane import Pane

START = -1
END = 2**62


@dataclass(frozen=True)
class Item:
    """What the cursor rests on: a line of output, or a step of a few lines."""

    key: int
    lines: Sequence[Line]


class LogSource(Protocol):
    def after(self, key: int, limit: int) -> list[Item]:
        """The first items from `key` on, itself included."""

    def before(self, key: int, limit: int) -> list[Item]:
        """The last items up to `key`, itself included, in order."""


class Log(Pane):
    SCOPES = ("log", "pane")

    def __init__(
        self,
        source: LogSource,
        id: str | None = None,
        heading: str = "",
        wrapped: bool = False,
        moved: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__(id, heading)
        self.source = source
        self.empty = "Nothing yet."
        self.needle = ""
        """Text to pick out wherever it shows."""
        self.following = True
        self.cursor = END
        self._wrapped = wrapped
        self._moved = moved
        self._top = START

    def reload(self) -> None:
        if self.following and (last := self.source.before(END, 1)):
            self.cursor = last[0].key
        self.redraw()

    def go_to(self, key: int) -> None:
        """Put the cursor on the last item up to `key`, with a little of what came before it."""
        if items := self.source.before(key, 3) or self.source.after(START, 1):
            self._top = items[0].key
            self._rest_on(items[-1].key)

    def show_from(self, key: int | None) -> None:
        """Start afresh, after the source has changed: at `key`, or else at the end."""
        self.following, self.cursor = True, END
        self.reload()
        if key is not None:
            self.go_to(key)

    def move(self, rows: int) -> None:
        if rows > 0:
            items = self.source.after(self.cursor, rows + 1)[-1:]
        else:
            items = self.source.before(self.cursor, 1 - rows)[:1]
        if items and not (rows > 0 and self.following):
            self._rest_on(items[0].key)

    def _rest_on(self, key: int) -> None:
        self.following, self.cursor = False, key
        self.redraw()
        self._moved()

    def do_first(self) -> None:
        self.go_to(START)

    def do_last(self) -> None:
        self.following = False
        self.do_follow()

    def do_follow(self) -> None:
        self.following = not self.following
        self.reload()
        self._moved()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        above = self.source.before(self.cursor, height)
        if not above:
            return ["", [("  ", ""), (self.empty, "dim")]]
        here = above.pop()
        rows = self._rows_of(here, width, cursor=True)
        top = START if self.following else self._top
        self._top = here.key
        while above and above[-1].key >= top and len(rows) < height:
            self._top = above[-1].key
            rows = (self._rows_of(above.pop(), width) + rows)[-height:]
        for item in self.source.after(here.key, height - len(rows) + 1)[1:]:
            rows += self._rows_of(item, width)
        while above and len(rows) < height:
            self._top = above[-1].key
            rows = (self._rows_of(above.pop(), width) + rows)[-height:]
        return rows[:height]

    def _rows_of(self, item: Item, width: int, cursor: bool = False) -> list[list[Span]]:
        lines = [marked(line, self.needle) for line in item.lines]
        if self._wrapped:
            lines = [row for line in lines for row in wrap(line, width - 3, indent=2)]
        return [self.with_cursor(line, width, cursor and not n) for n, line in enumerate(lines)]
