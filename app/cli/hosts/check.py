import click

from app.cli.hosts._checks import show_checks
from app.cli.output import json_option, progress
from runner.control import hosting
from runner.store import Store


@click.command("check")
@click.argument("name")
@json_option
def command(name: str) -> None:
    """Try a host's connection, sandboxes, GPUs and disk now."""
    checks = hosting.check(Store(), name, progress)
    show_checks(name, checks, f"{name} can take runs.", f"{name} needs mending.")
