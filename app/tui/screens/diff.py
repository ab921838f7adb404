"""The pane that shows what an attempt changed."""

from collections.abc import Sequence

from app.tui.frame.loading import Loader
from app.tui.frame.view import View
from app.tui.screens.attempts import Attempt
from app.tui.widgets.line import Line, Tone
from app.tui.widgets.pane import Text
from runner.home import Home
from runner.store.run import Run

_TONES: dict[str, Tone] = {"+": "good", "-": "bad", "@": "dim", " ": ""}


class Diff(Text):
    indent = 2

    def __init__(self, view: View, home: Home, run: Run) -> None:
        super().__init__("diff", "Diff")
        self._home, self._run = home, run
        self.ended = False
        """Once a run on another host has ended, its snapshots are here."""
        self._loader = Loader(view, "Comparing snapshots", self._compare)

    def show_final(self, snapshot: str) -> None:
        self._show("what was scored against the task's code", None, snapshot)

    def show_attempt(self, attempt: Attempt | None, every: Sequence[Attempt]) -> None:
        if attempt is None or not attempt.snapshot:
            self.set_heading("Diff")
            self.show([[("Changes show once an attempt is validated.", "dim")]])
            return
        parent = next((it for it in every if it.name == attempt.parent and it.snapshot), None)
        name, before = (parent.name, parent.snapshot) if parent else ("the task's code", None)
        self._show(f"{attempt.name} against {name}", before, attempt.snapshot)

    def _show(self, heading: str, before: str | None, after: str) -> None:
        if (lines := self._loader.get((before, after), self.ended)) is not None:
            self.set_heading(f"Diff · {heading}")
            self.show(lines, centre=0)

    def _compare(self, snapshots: tuple[str | None, str]) -> list[Line]:
        # It loads the audit, which the screen need not wait for.
        from runner import changes

        return toned_diff(changes.diff(self._home, self._run, *snapshots))


def toned_diff(lines: Sequence[str] | None) -> list[Line]:
    if lines is None:
        return [[("The run's files are not on this machine.", "dim")]]
    toned: list[Line] = [[(line, _TONES.get(line[:1], "bold"))] for line in lines]
    return toned or [[("No source file changed.", "dim")]]
