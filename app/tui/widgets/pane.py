"""The base of every widget: it draws only the rows that show, and repaints only those changed."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from app.tui.widgets.line import Line, Span, fit, spans, text_of, to_strip, toned, wrap


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._rows: Sequence[Line] = []
        self._drawn_at = Size()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        raise NotImplementedError

    def redraw(self) -> None:
        width, height = self.size
        if not width or not height:
            return
        old, self._rows = self._rows, self.draw(width, height)
        self._drawn_at = self.size
        changed = [y for y in range(height) if old[y : y + 1] != self._rows[y : y + 1]]
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def on_resize(self) -> None:
        self.redraw()
        # A caption that was set while the first frame was being drawn has not been painted.
        self.refresh()

    def render_line(self, y: int) -> Strip:
        if self._drawn_at != self.size:
            self._drawn_at = self.size
            self._rows = self.draw(*self.size)
        return to_strip(self._rows[y] if y < len(self._rows) else "", self.size.width)


class Pane(Canvas, can_focus=True):
    """A canvas with a border, which is heavy while it has the focus."""

    SCOPES: ClassVar[tuple[str, ...]] = ("pane",)

    def __init__(self, id: str | None = None, heading: str = "") -> None:
        super().__init__(id)
        self._captions = ["", ""]
        self.set_heading(heading)

    def set_heading(self, text: Line) -> None:
        if self._captions[0] != (heading := text_of(text)):
            self._captions[0] = heading
            self.border_title = Content(heading)

    def set_footnote(self, text: Line) -> None:
        if self._captions[1] != (footnote := text_of(text)):
            self._captions[1] = footnote
            self.border_subtitle = Content(footnote)

    def move(self, rows: int) -> None:
        """Move the cursor, or scroll where there is none."""

    def do_down(self) -> None:
        self.move(1)

    def do_up(self) -> None:
        self.move(-1)

    def do_page_down(self) -> None:
        self.move(max(1, self.size.height - 2))

    def do_page_up(self) -> None:
        self.move(-max(1, self.size.height - 2))

    def do_first(self) -> None:
        self.move(-(2**40))

    def do_last(self) -> None:
        self.move(2**40)

    def on_mouse_scroll_down(self, _: events.MouseScrollDown) -> None:
        self.move(1)

    def on_mouse_scroll_up(self, _: events.MouseScrollUp) -> None:
        self.move(-1)

    def on_focus(self) -> None:
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()

    def with_cursor(self, line: Line, width: int, here: bool) -> list[Span]:
        """A row behind the two cells that hold the cursor's mark."""
        if not here:
            return [("  ", ""), *spans(line)]
        if self.screen.focused is self:
            return toned(fit(["> ", *spans(line)], width), "cursor")
        return [("> ", "key"), *spans(line)]


class Text(Pane):
    """A few thousand lines at most, wrapped and scrolled. A `Log` shows more."""

    indent = 0
    """Of the rows that a long line runs on to."""

    def __init__(self, id: str | None = None, heading: str = "", wrapped: bool = True) -> None:
        super().__init__(id, heading)
        self._wrapped = wrapped
        self._lines: Sequence[Line] = []
        self._laid_out: dict[int, Sequence[Line]] = {}
        self._top = 0
        self._centre: int | None = None

    def show(self, lines: Sequence[Line], centre: int | None = None) -> None:
        """Replace the text, and bring line `centre` to the middle."""
        if lines == self._lines:
            return
        resized = len(lines) != len(self._lines) or self._wrapped
        self._lines, self._laid_out, self._centre = lines, {}, centre
        if resized and self.styles.height is not None and self.styles.height.is_auto:
            self.refresh(layout=True)
        self.redraw()

    def move(self, rows: int) -> None:
        self._top += rows
        self.redraw()

    def _rows_for(self, width: int) -> Sequence[Line]:
        if width not in self._laid_out:
            self._laid_out[width] = self._lay_out(self._lines, width)
        return self._laid_out[width]

    def _lay_out(self, lines: Sequence[Line], width: int) -> Sequence[Line]:
        if not self._wrapped:
            return lines
        return [row for line in lines for row in wrap(line, width, self.indent)]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows_for(width))

    def draw(self, width: int, height: int) -> Sequence[Line]:
        rows = self._rows_for(width)
        if self._centre is not None:
            above = self._lay_out(self._lines[: max(0, self._centre)], width)
            self._top, self._centre = len(above) - height // 2, None
        self._top = max(0, min(self._top, len(rows) - height))
        below = len(rows) - self._top - height
        self.set_footnote(f"{below:,} more ↓" if below > 0 else "")
        return rows[self._top : self._top + height]
