"""Campaigns: how far each has come, and what it has cost."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import cast

from textual.widget import Widget

from app.tui.frame.dialogs import Confirm, Field, SlowForm
from app.tui.frame.lists import ListView, matches
from app.tui.screens import cells
from app.tui.screens.runs import RunsView
from app.tui.widgets.line import Line, Span
from app.tui.widgets.meters import meter
from app.tui.widgets.table import Column, Listed, Table
from runner.control.campaigns import file, planning, steering
from runner.store import Store, campaigns
from runner.store.campaigns import CampaignRecord

_STATES: dict[str, Span] = {
    "running": ("● running", "live"),
    "paused": ("○ paused", "warn"),
    "cancelled": ("✗ cancelled", "dim"),
    "done": ("✓ done", "good"),
}
Planned = tuple[file.Campaign, str, planning.Plan]


class CampaignsView(ListView):
    SCOPES = ("campaigns", *ListView.SCOPES)
    EMPTY = "No campaigns yet. Press n to start one from its file."
    ABOUT = (
        "Pausing starts no more runs, and lets live ones finish. Starting the same file again "
        "queues only what is missing. LEFT OUT counts attempts that count in no result."
    )

    def __init__(self) -> None:
        super().__init__()
        columns: list[Column[CampaignRecord]] = [
            Column("CAMPAIGN", lambda it: it.name),
            Column("STATE", lambda it: [_STATES[it.state]]),
            Column("COUNTED", _progress),
            Column("LIVE", lambda it: f"{it.live:,}", right=True, drop=1),
            Column("QUEUED", lambda it: f"{it.queued:,}", right=True, drop=4),
            Column("LEFT OUT", lambda it: f"{it.left_out:,}", right=True, drop=3),
            Column("FLAGGED", lambda it: f"{it.flagged:,}", right=True),
            Column("COST", _cost, drop=2),
        ]
        self.table: Table[CampaignRecord] = Table(columns)

    def panes(self) -> Iterable[Widget]:
        return [self.table]

    def trail(self) -> Line:
        return " Runs > Campaigns"

    def reload(self) -> None:
        found = [it for it in campaigns.every(self.store) if matches(self.words, it.name, it.state)]
        self.show_rows(Listed(found[::-1], key=lambda it: it.name), "Campaigns")

    def needs_campaign(self) -> str | None:
        return None if self.table.selected else "No campaign is chosen."

    def needs_open_campaign(self) -> str | None:
        it = self.table.selected
        ended = it is not None and it.state in ("done", "cancelled")
        return f"{it.name} is {it.state}." if it and ended else self.needs_campaign()

    async def do_open(self) -> None:
        name = self.table.chosen.name
        cast(RunsView, await self.assay.open_tab("runs")).set_filter(name)

    def do_pause(self) -> None:
        paused = self.table.chosen.state == "paused"
        self._steer(steering.resume if paused else steering.pause, self.table.chosen.name)

    async def do_cancel(self) -> None:
        it = self.table.chosen
        loss = f"This stops its {it.live:,} live and {it.queued:,} queued runs. Finished ones stay."
        question = Confirm(
            f"Cancel {it.name}?", loss, lambda: self._steer(steering.cancel, it.name)
        )
        await self.assay.open(question)

    def _steer(self, act: Callable[[Store, str], CampaignRecord], name: str) -> None:
        def tell(record: CampaignRecord) -> None:
            self.assay.say(f"{name} is {record.state}.")

        self.in_background(f"Changing {name}", lambda store, _: act(store, name), tell)

    async def do_start(self) -> None:
        fields = [Field("file", "File", hint="The campaign's TOML file")]
        await self.assay.open(SlowForm("Start a campaign", fields, _plan, self._ask))

    async def _ask(self, planned: Planned) -> None:
        campaign, source, plan = planned
        ceiling = plan.cost_ceiling(campaign.cost_cap)
        cost = "Nothing bounds the cost." if ceiling is None else f"At most ${ceiling:,.2f}."
        summary = (
            f"{len(plan.missing):,} of {plan.total:,} runs are missing: up to "
            f"{plan.hours:,.1f} hours of work and {plan.gpu_hours:,.1f} GPU-hours. {cost}"
        )

        def start() -> None:
            title = f"Starting {campaign.name}"
            self.in_background(title, lambda store, _: steering.start(store, campaign, source))

        await self.assay.open(Confirm(f"Start {campaign.name}?", summary, start))


def _plan(store: Store, values: dict[str, str]) -> Planned:
    campaign, source = file.read(Path(values["file"]).expanduser())
    return campaign, source, planning.plan(store, campaign)


def _progress(it: CampaignRecord) -> Line:
    total = it.counted + it.live + it.queued
    return [*meter(it.counted / (total or 1), warn_from=2), f" {it.counted:,} of {total:,}"]


def _cost(it: CampaignRecord) -> Line:
    return cells.dollars(it.cost) + (f" of {cells.dollars(it.cost_cap)}" if it.cost_cap else "")
