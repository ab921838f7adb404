import click

from app.cli.output import json_option, show
from runner.control import hosting
from runner.store import Store


@click.command("remove")
@click.argument("name")
@click.option("--lost", is_flag=True, help="It is gone for good: give up its runs, and retry them.")
@json_option
def command(name: str, lost: bool) -> None:
    """Forget a host. Its past runs stay on record, and its files stay there."""
    hosting.remove(Store(), name, lost)
    show({"name": name, "removed": True}, f"{name} was removed.")
