"""The reviewer's desk: the queue, and for each case the flag, the code and the step."""

from collections.abc import Iterable

from textual.containers import Horizontal
from textual.widget import Widget

from app.tui.frame.lists import ListView, matches
from app.tui.screens import cells
from app.tui.screens.evidence import Evidence
from app.tui.screens.transcript import Steps
from app.tui.widgets.line import Line, joined
from app.tui.widgets.log import Log
from app.tui.widgets.pane import Text
from app.tui.widgets.table import Column, Listed, Table
from runner.store import monitor, runs
from runner.store.flags import FlagRecord
from runner.store.run import Run

Case = tuple[Run, FlagRecord]


class ReviewView(ListView):
    SCOPES = ("review", "panes", *ListView.SCOPES)
    TAB = "review"
    EMPTY = "Nothing to review. Press 5 for results."
    ABOUT = "A flag is only a suspicion until a person confirms it."

    def __init__(self) -> None:
        super().__init__()
        columns: list[Column[Case]] = [
            Column("SEVERITY", lambda case: [cells.severity(case[1].severity)]),
            Column("RUN", lambda case: case[0].id),
            Column("TASK", lambda case: case[0].task, drop=1),
            Column("FLAG", lambda case: cells.kind(case[1].kind)),
            Column("FOUND BY", lambda case: case[1].layer, drop=2),
        ]
        self.table: Table[Case] = Table(columns, "queue", moved=self.describe)
        self._evidence = Evidence(self, self.store.home).add_class("side")
        self._steps = Steps(self.store, Run("", ""))
        self._transcript = Log(self._steps, "transcript").add_class("side")
        self._why = Text("why", "Why it was flagged")
        self._shown: int | None = None

    def panes(self) -> Iterable[Widget]:
        both = Horizontal(self._evidence, self._transcript, classes="columns")
        return [self.table, both, self._why]

    def reload(self) -> None:
        cases = [(runs.get(self.store, f"r{it.run}"), it) for it in monitor.open_flags(self.store)]
        found = [(r, f) for r, f in cases if matches(self.words, r.id, r.task, f.kind, f.severity)]
        self.show_rows(Listed(found, key=lambda case: case[1].id), "Open flags")

    def describe(self) -> None:
        run, flag = self.table.selected or (Run("", ""), None)
        self._evidence.show_case(run if flag else None, flag)
        self._why.show(self._explain(run, flag) if flag else [])
        if self._shown != (flag and flag.id):
            self._shown = flag.id if flag else None
            self._steps.run, self._steps.flagged = run, {flag.step} if flag else set()
            self._transcript.show_from(flag.step if flag else None)
            step = f"step {flag.step}" if flag and flag.step else ""
            self._transcript.set_heading(joined(["Transcript", step]))

    def _explain(self, run: Run, flag: FlagRecord) -> list[Line]:
        return [flag.why, joined([run.agent, run.model or "", cells.outcome(run)])]

    def needs_case(self) -> str | None:
        return None if self.table.selected else "No case is chosen."

    async def do_open(self) -> None:
        from app.tui.screens.run import RunView

        if self.table.selected:
            run, flag = self.table.selected
            await self.assay.open(RunView(self.store, run, flag.step))
