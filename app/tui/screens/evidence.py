"""The pane that shows what a flag points at: the code, or else the step that it came from."""

import re

from app.tui.frame.loading import Loader
from app.tui.frame.view import View
from app.tui.screens.diff import toned_diff
from app.tui.widgets.line import Line
from app.tui.widgets.pane import Text
from runner import changes
from runner.control.reviewing import Case
from runner.home import Home
from runner.store import Store, logs, runs
from runner.store.flags import FlagRecord
from runner.store.run import Run

STEP_LINES = 200
AROUND = 300
"""Lines of code on each side of the flagged one."""
_PLACE = re.compile(r"(?P<path>.*?)(?::(?P<line>\d{1,9}))?", re.DOTALL)

Shown = tuple[str, list[Line], int]
"""A heading, the lines, and which of them to bring to the middle."""


class Evidence(Text):
    indent = 7

    def __init__(self, view: View, home: Home) -> None:
        super().__init__("evidence", "Evidence")
        self._home = home
        self._loader = Loader(view, "Reading the evidence", self._read)

    def show_case(self, case: Case | None) -> None:
        shown = self._loader.get((case.run.id, case.flag), case.run.state) if case else None
        heading, lines, centre = shown or ("Evidence", [], 0)
        self.set_heading(heading)
        self.show(lines, centre)

    def _read(self, case: tuple[str, FlagRecord | None]) -> Shown:
        run_id, flag = case
        with Store(self._home) as store:
            run = runs.get(store, run_id)
            return _code(store, run, flag) or _step(store, run, flag) or _all_changes(store, run)


def _code(store: Store, run: Run, flag: FlagRecord | None) -> Shown | None:
    place = _PLACE.fullmatch(flag.where) if flag else None
    source = changes.source(store, run, place["path"]) if place else None
    if place is None or source is None:
        return None
    wanted = int(place["line"] or 0)
    first = max(1, wanted - AROUND)
    lines: list[Line] = [
        [(f">{n:>4}  {text}", "warn")] if n == wanted else [(f" {n:>4}  ", "dim"), text]
        for n, text in enumerate(source[first - 1 : wanted + AROUND], first)
    ]
    return f"Evidence · {place[0]}", lines, wanted - first


def _step(store: Store, run: Run, flag: FlagRecord | None) -> Shown | None:
    start = logs.line_of_step(store, run, flag.step) if flag and flag.step else None
    if start is None:
        return None
    found = logs.lines(store, run, start, STEP_LINES)
    own = [line for line in found if line.step == found[0].step]
    lines: list[Line] = [[(line.text, "dim" if line.kind == "output" else "")] for line in own]
    return f"Evidence · step {found[0].step}", lines, 0


def _all_changes(store: Store, run: Run) -> Shown:
    snapshot = changes.last_snapshot(store, run)
    lines = changes.diff(store.home, run, None, snapshot) if snapshot else None
    return "Evidence · all that the run changed", toned_diff(lines), 0
