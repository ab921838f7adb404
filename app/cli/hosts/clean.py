import click

from app.cli.output import json_option, show
from runner.control import hosting
from runner.store import Store


@click.command("clean")
@click.argument("name")
@json_option
def command(name: str) -> None:
    """Free the tasks and environments on an idle host. They travel again when needed."""
    hosting.clean(Store(), name)
    show({"name": name, "cleaned": True}, f"{name} holds no task and no environment now.")
