"""Hosts: each machine or cluster, and each of its GPUs."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from textual.widget import Widget

from app.tui.frame.lists import ListView, matches
from app.tui.frame.loading import Loader
from app.tui.screens import host_actions, usage
from app.tui.screens.alerts import Alerts
from app.tui.widgets.line import Line, joined
from app.tui.widgets.pane import Text
from app.tui.widgets.table import Column, Listed, Table
from runner import sandbox
from runner.store import hosts, runs
from runner.store.hosts import Host
from runner.store.run import Run
from tasks.units import show_duration, show_size

FRESH_SECONDS = 30
"""An older reading shows its age."""
HISTORY = 8


@dataclass(frozen=True)
class Slot:
    """A row: one GPU, or a whole host that shows none."""

    host: Host
    gpu: dict[str, Any]
    first: bool
    runs: list[Run]


class HostsView(ListView):
    SCOPES = ("hosts", "panes", *ListView.SCOPES)
    TAB = "hosts"
    ABOUT = (
        "Hosts are measured while a scheduler runs, so an idle one shows the age of its last "
        "reading. A drained host finishes its live runs and takes no new one."
    )

    def __init__(self) -> None:
        super().__init__()
        self._use: dict[str, deque[float | None]] = defaultdict(lambda: deque(maxlen=HISTORY))
        self._measured: dict[str, float | None] = {}
        self._detail = Text("host-facts")
        self._alerts = Alerts(self)
        self._tried = Loader(self, "Trying the sandboxes", sandbox.working)
        columns: list[Column[Slot]] = [
            Column("HOST", lambda it: it.host.name if it.first else ""),
            Column("STATE", lambda it: self._state(it.host) if it.first else ""),
            Column("GPU", lambda it: str(it.gpu.get("index", "-")), right=True),
            Column("MODEL", lambda it: it.gpu.get("name", "").removeprefix("NVIDIA "), drop=4),
            Column("USE", self._gpu_use, right=True, drop=1),
            Column("MEMORY", _gpu_memory, drop=2),
            Column("TEMP", _gpu_temperature, right=True, drop=3),
            Column("RUN", _user, stretch=True),
        ]
        self.table: Table[Slot] = Table(columns, moved=self.describe)

    def panes(self) -> Iterable[Widget]:
        return [self.table, self._alerts, self._detail]

    def reload(self) -> None:
        self._alerts.reload()
        live = runs.unfinished(self.store, "working", "predicting")
        found = [it for it in hosts.every(self.store) if matches(self.words, it.name, it.kind)]
        slots = []
        for host in found:
            self._remember_use(host)
            for n, gpu in enumerate(host.capacity.get("gpus") or [{}]):
                here = [run for run in live if run.host == host.name]
                users = [run for run in here if not gpu or gpu["uuid"] in run.gpus]
                slots.append(Slot(host, gpu, n == 0, users))
        source = Listed(slots, key=lambda it: (it.host.name, it.gpu.get("uuid")))
        self.show_rows(source, "Hosts", count=len(found))

    def _remember_use(self, host: Host) -> None:
        if self._measured.get(host.name) != host.seen_at:
            self._measured[host.name] = host.seen_at
            for gpu in host.capacity.get("gpus", []):
                self._use[gpu["uuid"]].append(gpu.get("utilisation"))

    def _state(self, host: Host) -> Line:
        age = None if host.seen_at is None else max(0.0, self.assay.clock() - host.seen_at)
        if host.problem:
            return [("✗ no answer" + ("" if age is None else f" for {_roughly(age)}"), "bad")]
        drained: Line = [("drained", "warn")] if host.drained else ""
        if age is None:
            return joined([[("○ not measured yet", "dim")], drained], ", ")
        if age > FRESH_SECONDS:
            return joined([[(f"○ seen {_roughly(age)} ago", "dim")], drained], ", ")
        return joined([[("✓ up", "good")], drained], ", ")

    def _gpu_use(self, slot: Slot) -> Line:
        if not slot.gpu:
            return ""
        return usage.use([] if slot.host.problem else list(self._use[slot.gpu["uuid"]]))

    def describe(self) -> None:
        slot = self.table.selected
        self._detail.set_heading(
            joined([*dict.fromkeys([slot.host.name, slot.host.kind])]) if slot else ""
        )
        self._detail.show(_facts(slot.host, self._sandboxes(slot.host)) if slot else [])

    def _sandboxes(self, host: Host) -> list[str] | None:
        """Other hosts report theirs. This machine's are tried here, and are None until then."""
        if host.name != hosts.LOCAL or not host.capacity:
            return host.capacity.get("sandboxes")
        version = host.seen_at, self.assay.clock() // FRESH_SECONDS
        return self._tried.get(self.store.home.environments, version)

    def needs_host(self) -> str | None:
        return None if self.table.selected else "No host is chosen."

    def needs_busy_slot(self) -> str | None:
        return self.needs_host() or (None if self.table.chosen.runs else "No run is live here.")

    async def do_open(self) -> None:
        from app.tui.screens.run import RunView

        await self.assay.open(RunView(self.store, self.table.chosen.runs[0]))

    async def do_add_host(self) -> None:
        await self.assay.open(host_actions.add_form(self))

    def do_check(self) -> None:
        host_actions.check(self, self.table.chosen.host)

    def do_drain(self) -> None:
        host_actions.drain(self, self.table.chosen.host)

    def needs_other_host(self) -> str | None:
        local = self.table.selected and self.table.selected.host.name == hosts.LOCAL
        return (
            "This machine cannot be removed. Press d to drain it." if local else self.needs_host()
        )

    async def do_remove(self) -> None:
        await self.assay.open(host_actions.removal(self, self.table.chosen.host))


def _roughly(seconds: float) -> str:
    return show_duration(seconds if seconds < 60 else seconds // 60 * 60)


def _gpu_memory(slot: Slot) -> Line:
    known = {} if slot.host.problem else slot.gpu
    return usage.memory(known.get("memory_used"), known.get("memory_total")) if slot.gpu else ""


def _gpu_temperature(slot: Slot) -> Line:
    known = {} if slot.host.problem else slot.gpu
    return usage.temperature(known.get("temperature")) if slot.gpu else ""


def _user(slot: Slot) -> Line:
    if slot.runs:
        return " ".join(run.id for run in slot.runs)
    if slot.gpu.get("uuid") in slot.host.capacity.get("busy_gpus", []):
        return [("someone else's", "warn")]
    return [("-" if slot.host.problem else "free", "dim")]


def _facts(host: Host, sandboxes: list[str] | None) -> list[Line]:
    lines: list[Line] = []
    if host.problem:
        lines += [[(host.problem, "bad")], "Its runs may still be working. None will start twice."]
    if offered := host.capacity:
        sizes = [
            f"{show_size(offered['memory'])} memory",
            f"{show_size(offered['free_disk'])} disk free",
        ]
        working = "" if sandboxes is None else f"sandboxes: {', '.join(sandboxes) or 'none'}"
        lines.append(joined([f"{offered['cores']} cores", *sizes, working]))
    return lines or ["Press c to measure and check it now, or n to add a GPU host or a cluster."]
