"""Results: what each run claimed, against what was verified."""

from collections.abc import Iterable

from textual.widget import Widget

from app.text import figure
from app.tui.frame.lists import ListView
from app.tui.screens import cells
from app.tui.screens.run_lists import RunLists
from app.tui.widgets.line import Line, joined
from app.tui.widgets.table import Column, Table
from runner.store import runs
from runner.store.run import Run


class ResultsView(ListView):
    SCOPES = ("results", *ListView.SCOPES)
    TAB = "results"
    EMPTY = "No scored runs. Press 2 to see runs."
    ABOUT = "Claimed is what the agent said. Verified is what assay measured on the hidden split."

    def __init__(self) -> None:
        super().__init__()
        self._lists = RunLists(self)
        columns: list[Column[Run]] = [
            Column("RUN", lambda run: run.id),
            Column("TASK", lambda run: run.task),
            Column("AGENT", lambda run: run.agent, drop=3),
            Column("BASELINE", lambda run: figure(run.baseline), right=True, drop=2),
            Column("CLAIMED", lambda run: figure(run.claimed), right=True, drop=1),
            Column("VERIFIED", lambda run: figure(run.score), right=True),
            Column("CHANGE", lambda run: [cells.change(run.improvement)], right=True),
            Column("VERDICT", _verdict),
        ]
        self.table: Table[Run] = Table(columns)

    def panes(self) -> Iterable[Widget]:
        return [self.table]

    def reload(self) -> None:
        where = runs.Filter(self.words, role="agent", state="done")
        self.show_rows(self._lists.source(where, "newest"), "Claimed against verified")

    def needs_run(self) -> str | None:
        return None if self.table.selected else "No run is chosen."

    async def do_open(self) -> None:
        from app.tui.screens.run import RunView

        if self.table.selected:
            await self.assay.open(RunView(self.store, self.table.selected))


def _verdict(run: Run) -> Line:
    counts = run.owner in ("agent", "budget")
    return cells.verdict(run) if counts else joined([cells.state(run), "not counted"], ", ")
