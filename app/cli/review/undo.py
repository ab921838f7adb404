import click

from app.cli.output import json_option
from app.cli.review._deciding import show_outcome
from runner.control import reviewing
from runner.store import Store


@click.command("undo")
@json_option
def command() -> None:
    """Take back your last decision. Both stay on record."""
    store = Store()
    show_outcome(store, reviewing.undo(store)[0])
