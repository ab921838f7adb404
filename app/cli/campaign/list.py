from dataclasses import asdict

import click

from app.cli.campaign._steering import campaign_table
from app.cli.output import json_option, show
from runner.store import Store, campaigns


@click.command("list")
@json_option
def command() -> None:
    """List campaigns, with how far each has come and what it has cost."""
    found = campaigns.every(Store())
    empty = "No campaigns yet. Start one with `assay campaign start FILE.toml`."
    show([asdict(record) for record in found], campaign_table(found) if found else empty)
