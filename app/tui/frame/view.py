"""The base of every screen: a header, panes, a status line and a footer."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widget import Widget

from app.tui.frame.bars import Bar, Status, TextField, key_hints, summary, tab_strip
from app.tui.frame.jobs import Job, Progress
from app.tui.frame.keys import offers
from app.tui.widgets.line import Line, Span, apart, joined, spans, width_of
from app.tui.widgets.pane import Pane
from runner.store import Store

if TYPE_CHECKING:
    from app.tui.application import Assay

Result = TypeVar("Result")
NARROW_WIDTH = 100
NARROW_HEIGHT = 26


class Surface(Screen[None], inherit_bindings=False):
    """What views and dialogs have in common."""

    SCOPES: ClassVar[tuple[str, ...]] = ()

    @property
    def assay(self) -> Assay:
        return cast("Assay", self.app)

    @property
    def store(self) -> Store:
        """The app's own connection, which no other thread may use."""
        return self.assay.store

    def owners(self) -> list[DOMNode]:
        """Whose actions apply now."""
        return [self] if self.focused is None else [self, self.focused]

    def reload(self) -> None:
        """Read the store again. This is called whenever it has changed."""

    def in_background(
        self,
        title: str,
        work: Callable[[Store, Progress], Result],
        done: Callable[[Result], object] | None = None,
    ) -> Job:
        """Start a job, and give it a connection of its own."""
        home = self.store.home

        def with_store(progress: Progress) -> Result:
            with Store(home) as store:
                return work(store, progress)

        return self.assay.start_job(title, with_store, done)

    def redraw_bars(self) -> None:
        for bar in self.query(Bar):
            bar.redraw()


class Prompt(TextField):
    """The line on which a filter or a search is typed."""

    SCOPES = ("prompt",)
    changed: Callable[[str], None] | None = None
    accepted: Callable[[str], None]

    def do_accept(self) -> None:
        self.accepted(self.value)

    def do_cancel(self) -> None:
        self.accepted("")

    def on_input_changed(self) -> None:
        if self.changed and self.screen.focused is self:
            self.changed(self.value)


class View(Surface):
    """A subclass gives `panes` and `reload`, and a method `do_ID` for each of its actions."""

    SCOPES: ClassVar[tuple[str, ...]] = ("view",)
    TAB = ""
    """The tab that it is, if it is one of the five."""
    ABOUT = ""
    """What the help says of it."""
    AUTO_FOCUS = ""

    def __init__(self) -> None:
        super().__init__()
        self._status = Status()
        self._zoomed = False

    def panes(self) -> Iterable[Widget]:
        raise NotImplementedError

    def trail(self) -> Line:
        """Where the user is, for a view that is not a tab: `Runs > r41`."""
        return tab_strip(self.TAB, self.assay.totals)

    def corner(self) -> list[Line]:
        """Facts for the header's right end. The last go first where room is short."""
        return summary(self.assay.totals)

    def compose(self) -> ComposeResult:
        yield Bar(self._header, id="header")
        yield Vertical(*self.panes(), id="body")
        yield Bar(self._side_tabs, id="sides")
        yield self._status
        yield Bar(self._footer, id="footer")

    def on_mount(self) -> None:
        self.set_focus(next(iter(self.focusable_panes()), None))
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()

    def on_descendant_focus(self) -> None:
        self.redraw_bars()

    def owners(self) -> list[DOMNode]:
        if isinstance(self.focused, Prompt):
            return [self.focused]
        return [*super().owners(), self.app]

    def redraw_bars(self) -> None:
        super().redraw_bars()
        self._status.say(self.assay.status_lines())

    def _header(self, width: int) -> Line:
        left: list[Span] = [("assay ", "key"), *spans(self.trail())]
        facts = self.corner()
        while facts and width_of(left) + width_of(joined(facts)) >= width:
            facts.pop()
        return apart(left, joined(facts), width)

    def _side_tabs(self, _: int) -> Line:
        tabs: list[Span] = []
        for pane in self._sides():
            name = str(pane.id).title()
            tabs.append((f"[{name}]", "key") if pane.display else (f" {name} ", "dim"))
        return tabs

    def _footer(self, width: int) -> Line:
        return key_hints(offers(self.owners()), width, not isinstance(self.focused, Prompt))

    async def ask(
        self,
        label: str,
        accepted: Callable[[str], None],
        value: str = "",
        changed: Callable[[str], None] | None = None,
    ) -> None:
        """Read one line above the footer. `esc` accepts the empty text."""
        came_from, prompt = self.focused, Prompt(value)
        row = Horizontal(Bar(lambda _: [(label, "key")]), prompt, id="prompt")

        def close(text: str) -> None:
            self.set_focus(came_from)
            row.remove()
            accepted(text)

        prompt.accepted, prompt.changed = close, changed
        await self.mount(row, before="#footer")
        self.set_focus(prompt)

    def needs_way_back(self) -> str | None:
        return "This is the top level. Press q to quit." if self.TAB and not self._zoomed else None

    async def do_back(self) -> None:
        if self._zoomed:
            self.do_zoom()
        else:
            await self.assay.close()

    @property
    def narrow(self) -> bool:
        width, height = self.app.size
        return width < NARROW_WIDTH or height < NARROW_HEIGHT

    def focusable_panes(self) -> list[Pane]:
        """In the order that `tab` visits them."""
        return [pane for pane in self.query(Pane) if pane.can_focus]

    def _sides(self) -> list[Pane]:
        return [pane for pane in self.focusable_panes() if pane.has_class("side")]

    def focus_pane(self, pane: Pane) -> None:
        self._arrange(pane)
        self.set_focus(pane)

    def do_next_pane(self, step: int = 1) -> None:
        panes = self.focusable_panes()
        here = panes.index(self.focused) if isinstance(self.focused, Pane) else 0
        self.focus_pane(panes[(here + step) % len(panes)])

    def do_previous_pane(self) -> None:
        self.do_next_pane(-1)

    def do_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self._arrange()

    def _arrange(self, focus: Widget | None = None) -> None:
        """Show what fits. On a narrow screen, the panes of the class `side` take turns.

        A pane of the class `optional` shows and hides itself.
        """
        focus = focus or self.focused
        if not isinstance(focus, Pane):
            return
        self.set_class(self.narrow, "narrow")
        self.set_class(self._zoomed, "zoomed")
        sides = self._sides()
        self.query_one("#sides").display = self.narrow and len(sides) > 1 and not self._zoomed
        turn = focus if focus in sides else next((pane for pane in sides if pane.display), None)
        for pane in self.query("#body Pane").exclude(".optional").results(Pane):
            waits = self.narrow and pane in sides and pane is not turn
            pane.display = pane is focus or not (self._zoomed or waits)
        for group in reversed(list(self.query("#body Horizontal, #body Vertical"))):
            group.display = any(child.display for child in group.children)
