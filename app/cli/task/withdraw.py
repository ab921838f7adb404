from dataclasses import asdict

import click

from app.cli.output import json_option, show
from runner.control import withdrawing
from runner.store import Store


@click.command("withdraw")
@click.argument("name")
@click.option("--reason", default="", help="What is wrong with it. Every table shows this.")
@click.option("--undo", is_flag=True, help="Put a withdrawn task back.")
@json_option
def command(name: str, reason: str, undo: bool) -> None:
    """Leave a task out of the results, for every agent.

    NAME is every version so far, and NAME@2 is one version. The runs stay in the store.
    """
    if undo:
        done = withdrawing.restore(Store(), name, reason)
        show(asdict(done), f"The runs of {name} count again.")
    else:
        done = withdrawing.withdraw(Store(), name, reason)
        show(asdict(done), f"Withdrew {name}. Its runs no longer count. --undo puts it back.")
