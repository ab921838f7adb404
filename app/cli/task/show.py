import click

from app.cli.describe import show_task
from app.cli.output import json_option
from curation.register import find_or_add_builtin
from runner.store import Store


@click.command("show")
@click.argument("name")
@json_option
def command(name: str) -> None:
    """Show a task. NAME@2 is its version 2."""
    show_task(find_or_add_builtin(Store(), name))
