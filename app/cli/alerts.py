from dataclasses import asdict

import click

from app.cli.output import json_option, show, table
from runner.control import alerts
from runner.store import Store


@click.command("alerts")
@json_option
def command() -> None:
    """List what needs attention: stalled runs, idle GPUs, low disk and lost hosts."""
    found = alerts.current(Store())
    rows = [(alert.event, alert.message) for alert in found]
    text = table(("EVENT", "WHAT"), rows) if rows else "Nothing needs attention."
    show([asdict(alert) for alert in found], text)
