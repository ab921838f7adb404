import click

from app.cli.describe import show_task
from app.cli.output import json_option
from curation import register
from runner.store import Store


@click.command("add")
@click.argument("source", metavar="DIR")
@json_option
def command(source: str) -> None:
    """Check a task folder, and copy it into the store.

    DIR may also be the name of a built-in task. Changed content becomes a new version.
    """
    show_task(register.add(Store(), source))
