"""Runs: the live monitor."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from textual.widget import Widget

from app.tui.frame.lists import ListView
from app.tui.screens import cells
from app.tui.screens.run_actions import RunActions
from app.tui.widgets.line import Line, joined
from app.tui.widgets.pane import Text
from app.tui.widgets.table import Column, Table
from runner.store import Store, flags, hosts, monitor, runs
from runner.store.run import Run

ORDERS = ("state", *(order for order in runs.ORDERS if order != "state"))


@dataclass
class StoredRuns:
    store: Store
    where: runs.Filter
    order: str

    def count(self) -> int:
        return runs.count(self.store, self.where)

    def page(self, offset: int, limit: int) -> Sequence[Run]:
        return runs.page(self.store, self.where, self.order, offset, limit)

    def position(self, row: Run) -> int | None:
        return monitor.position(self.store, self.where, self.order, row)


class RunsView(ListView, RunActions):
    SCOPES = ("runs", "one_run", *ListView.SCOPES)
    TAB = "runs"
    EMPTY = "No runs yet. Press n to start one."
    ABOUT = (
        "Budget shows the limit that is nearest. Each percentage is the gain over the baseline on "
        "the same data, so plus and a rising trend always mean better. The hidden score appears "
        "once a run has ended. A run is stale while its host does not answer."
    )

    def __init__(self) -> None:
        super().__init__()
        self._order = ORDERS[0]
        self._silent_hosts: set[str | None] = set()
        self._detail = Text("run-facts", wrapped=False)
        columns: list[Column[Run]] = [
            Column("RUN", lambda run: run.id),
            Column("TASK", lambda run: run.task),
            Column("STATE", lambda run: cells.state(run, run.host in self._silent_hosts)),
            Column("AGENT", lambda run: run.agent, drop=4, least=7),
            Column("MODEL", lambda run: run.model or "", drop=7),
            Column("HOST", _place, drop=6),
            Column("BUDGET USED", lambda run: cells.budget(run, self.assay.clock()), drop=3),
            Column("BEST VAL", cells.best_validation, right=True, drop=1),
            Column("TREND", cells.trend, drop=5),
            Column("SCORE", lambda r: cells.against(r.score, r.improvement), right=True, drop=2),
            Column("FLAGS", cells.flag_count),
        ]
        self.table: Table[Run] = Table(columns, moved=self.describe)

    def panes(self) -> Iterable[Widget]:
        return [self.table, self._detail]

    def reload(self) -> None:
        self._silent_hosts = {host.name for host in hosts.every(self.store) if host.problem}
        source = StoredRuns(self.store, runs.Filter(self.words), self._order)
        self.show_rows(source, "Runs", f"sorted by {self._order}")

    def describe(self) -> None:
        run = self.table.selected
        self._detail.set_heading(joined([run.id, run.agent, run.model or ""]) if run else "")
        self._detail.show(self._facts(run) if run else [])

    def _facts(self, run: Run) -> list[Line]:
        first = cells.spending(run, self.assay.clock())
        found = [cells.flag_line(flag) for flag in flags.of_run(self.store, run) if flag.stands]
        if run.state == "done":
            return [cells.outcome(run), joined([*first, f"{run.owner}: {run.reason}"]), *found[:1]]
        return [joined(first), run.waiting or run.activity or "", *found[:1]]

    def chosen_run(self) -> Run | None:
        return self.table.selected

    def select(self, run: Run) -> None:
        self.words, self.table.selected = "", run
        self.reload()

    def needs_verified_task(self) -> str | None:
        ready = monitor.runnable_tasks(self.store)
        return None if ready else "No task is verified yet. Press 1, then v to verify one."

    async def do_start_runs(self) -> None:
        from app.tui.screens.starting import start_form

        run = self.table.selected
        await self.assay.open(start_form(self.assay, run.task if run else ""))

    async def do_open(self) -> None:
        from app.tui.screens.run import RunView

        if self.table.selected:
            await self.assay.open(RunView(self.store, self.table.selected))

    def do_sort(self) -> None:
        self._order = ORDERS[(ORDERS.index(self._order) + 1) % len(ORDERS)]
        self.reload()


def _place(run: Run) -> Line:
    return "" if run.host in (None, hosts.LOCAL) else str(run.host)
