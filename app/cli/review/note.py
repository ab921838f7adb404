import click

from app.cli.output import json_option
from app.cli.review._deciding import show_outcome
from runner.control import reviewing
from runner.store import Store


@click.command("note")
@click.argument("target", metavar="FLAG_OR_RUN")
@click.argument("text")
@json_option
def command(target: str, text: str) -> None:
    """Keep a note with a flag or a run, and decide nothing."""
    store = Store()
    show_outcome(store, reviewing.decide(store, target, "note", text))
