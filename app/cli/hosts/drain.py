from dataclasses import asdict

import click

from app.cli.output import json_option, show
from runner.control import hosting
from runner.store import Store


@click.command("drain")
@click.argument("name")
@click.option("--undo", is_flag=True, help="Let it take runs again.")
@json_option
def command(name: str, undo: bool) -> None:
    """Let a host finish its runs, and give it no more."""
    host = hosting.drain(Store(), name, drained=not undo)
    show(asdict(host), f"{name} takes {'runs again' if undo else 'no more runs'}.")
