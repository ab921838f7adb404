"""What the commands that show or steer campaigns share."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

import click

from app.cli.output import json_option, show, table
from runner.store import Store
from runner.store.campaigns import CampaignRecord

_HEADER = ("CAMPAIGN", "STATE", "QUEUED", "LIVE", "COUNTED", "LEFT OUT", "FLAGGED", "COST")


def steering_command(steer: Callable[[Store, str], CampaignRecord], summary: str) -> click.Command:
    @click.command(steer.__name__, help=summary)
    @click.argument("name")
    @json_option
    def command(name: str) -> None:
        record = steer(Store(), name)
        show(asdict(record), campaign_table([record]))

    return command


def campaign_table(records: Sequence[CampaignRecord]) -> str:
    rows = [
        (c.name, c.state, c.queued, c.live, c.counted, c.left_out, c.flagged, _cost(c))
        for c in records
    ]
    return table(_HEADER, rows)


def _cost(campaign: CampaignRecord) -> str:
    cap = f" of ${campaign.cost_cap:,.2f}" if campaign.cost_cap else ""
    return f"${campaign.cost:,.2f}{cap}"
