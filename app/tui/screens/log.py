"""A run's whole log, of any length."""

from collections.abc import Iterable
from typing import ClassVar

from textual.widget import Widget

from app.tui.frame.view import View
from app.tui.screens import cells
from app.tui.screens.transcript import Lines
from app.tui.widgets.line import Line, joined
from app.tui.widgets.log import Log
from runner.store import Store, logs, runs
from runner.store.run import Run


class LogView(View):
    SCOPES: ClassVar[tuple[str, ...]] = ("search", "view")
    ABOUT = "Every line that the run printed, in order. A search goes round past the end."

    def __init__(self, store: Store, run: Run, line: int = 0) -> None:
        super().__init__()
        self._lines = Lines(store, run)
        self._log = Log(self._lines, wrapped=True, moved=self._caption)
        self._log.following, self._log.cursor = False, line
        self._first_line = line

    def panes(self) -> Iterable[Widget]:
        return [self._log]

    def on_mount(self) -> None:
        self._log.go_to(self._first_line)

    def trail(self) -> Line:
        return joined([f" Runs > {self._lines.run.id} > Log", cells.state(self._lines.run)])

    def reload(self) -> None:
        self._lines.run = runs.get(self.store, self._lines.run.id)
        self._log.reload()
        self._caption()

    def _caption(self) -> None:
        search = f"search: {self._log.needle}" if self._log.needle else ""
        self._log.set_heading(joined(["Log", "following" if self._log.following else "", search]))
        self._log.set_footnote(f"line {self._log.cursor + 1:,} of {self._lines.run.line_count:,}")

    async def do_search(self) -> None:
        await self.ask("search", self.search)

    def search(self, text: str) -> None:
        self._log.needle = text
        self.reload()
        if text:
            self._find(self._log.cursor - 1)

    def needs_search(self) -> str | None:
        return None if self._log.needle else "Press / to search first."

    def do_next_match(self) -> None:
        self._find(self._log.cursor)

    def do_previous_match(self) -> None:
        self._find(self._log.cursor, backwards=True)

    def _find(self, after: int, backwards: bool = False) -> None:
        run, text = self._lines.run, self._log.needle

        def find(store: Store, _: object) -> int | None:
            found = logs.search(store, run, text, after, backwards)
            far_end = run.line_count if backwards else -1
            return logs.search(store, run, text, far_end, backwards) if found is None else found

        self.in_background("Searching", find, self._found)

    def _found(self, line: int | None) -> None:
        if line is None:
            self.assay.say(f"No line holds '{self._log.needle}'.", "warn")
        elif self.is_attached:
            self.reload()
            self._log.go_to(line)
