"""Runs: the live monitor."""

from collections.abc import Iterable

from textual.widget import Widget

from app.tui.frame.lists import ListView
from app.tui.screens import cells
from app.tui.screens.alerts import Alerts
from app.tui.screens.run_actions import RunActions
from app.tui.screens.run_lists import RunLists
from app.tui.widgets.line import Line, joined
from app.tui.widgets.pane import Text
from app.tui.widgets.table import Column, Table
from runner.store import flags, hosts, monitor, runs
from runner.store.run import Run

ORDERS = ("state", *(order for order in runs.ORDERS if order != "state"))
_ALERTS = {"stalled": "! stalled", "idle_gpu": "! GPU idle"}


class RunsView(ListView, RunActions):
    SCOPES = ("runs", "one_run", "panes", *ListView.SCOPES)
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
        self._gpu_numbers: dict[str, int] = {}
        self._detail = Text("run-facts", wrapped=False)
        self._lists = RunLists(self)
        self._alerts = Alerts(self)
        columns: list[Column[Run]] = [
            Column("RUN", lambda run: run.id),
            Column("TASK", lambda run: run.task),
            Column("STATE", self._state),
            Column("AGENT", lambda run: run.agent, drop=2, least=7),
            Column("MODEL", lambda run: run.model or "", drop=7),
            Column("HOST", self._place, drop=6),
            Column("GPU USE", _gpu_use, right=True, drop=6),
            Column("BUDGET USED", lambda run: cells.budget(run, self.assay.clock()), drop=4),
            Column("BEST VAL", cells.best_validation, right=True, drop=3),
            Column("TREND", cells.trend, drop=5),
            Column("SCORE", lambda r: cells.against(r.score, r.improvement), right=True, drop=1),
            Column("FLAGS", cells.flag_count),
        ]
        self.table: Table[Run] = Table(columns, moved=self.describe)

    def panes(self) -> Iterable[Widget]:
        return [self.table, self._alerts, self._detail]

    def reload(self) -> None:
        self._alerts.reload()
        known = hosts.every(self.store)
        self._silent_hosts = {host.name for host in known if host.problem}
        gpus = [gpu for host in known for gpu in host.capacity.get("gpus", [])]
        self._gpu_numbers = {gpu["uuid"]: gpu["index"] for gpu in gpus}
        source = self._lists.source(runs.Filter(self.words), self._order)
        self.show_rows(source, "Runs", f"sorted by {self._order}")

    def _state(self, run: Run) -> Line:
        alert = _ALERTS.get(self._alerts.events.get(run.id, ""))
        if alert and run.state == "working":
            return [(alert, "warn")]
        return cells.state(run, run.host in self._silent_hosts)

    def _place(self, run: Run) -> str:
        """The host and the GPUs' numbers. A run on this machine's processors needs neither."""
        if run.host in (None, hosts.LOCAL) and not run.gpus:
            return ""
        numbers = ",".join(str(self._gpu_numbers.get(uuid, "?")) for uuid in run.gpus)
        return f"{run.host}:{numbers}".rstrip(":")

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

    async def do_campaigns(self) -> None:
        from app.tui.screens.campaigns import CampaignsView

        await self.assay.open(CampaignsView())


def _gpu_use(run: Run) -> str:
    return "" if run.gpu_use is None else f"{run.gpu_use:.0%}"
