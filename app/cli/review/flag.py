from typing import get_args

import click

from app.cli.output import json_option
from app.cli.review._deciding import show_outcome
from audit.findings import FlagKind
from runner.control import reviewing
from runner.store import Store


@click.command("flag")
@click.argument("run_id", metavar="RUN")
@click.option("--kind", type=click.Choice(get_args(FlagKind)), required=True, help="What it did.")
@click.option("--where", default="", help="A path:line, or a step such as 'step 12'.")
@click.option("--why", required=True, help="The reason, in a sentence.")
@json_option
def command(run_id: str, kind: str, where: str, why: str) -> None:
    """Flag what the audit missed. The flag counts as confirmed."""
    store = Store()
    show_outcome(store, reviewing.add_flag(store, run_id, kind, where, why))
