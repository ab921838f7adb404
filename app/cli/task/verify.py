import click

from app.cli.describe import show_task
from app.cli.output import json_option, progress
from curation.overview import refuse_draft
from curation.verify import SEEDS, verify
from runner.sandbox import NAMES
from runner.store import Store
from runner.store.hosts import LOCAL


@click.command("verify")
@click.argument("name")
@click.option("--seeds", type=click.IntRange(2, 100), default=SEEDS, help="Trainings to average.")
@click.option("--host", default=LOCAL, help="Where to train. Use the hardware that agents get.")
@click.option("--sandbox", type=click.Choice(NAMES), help="The default is local.")
@click.option("--accept", metavar="REASON", help="Seal it even if it misses the published figure.")
@json_option
def command(name: str, seeds: int, host: str, sandbox: str | None, accept: str | None) -> None:
    """Reproduce the baseline, and seal the task if it holds.

    Exits 1 if it does not. A task that is already sealed is only checked against its hash.
    """
    store = Store()
    refuse_draft(store, name)
    task = verify(
        store, name, seeds=seeds, host=host, sandbox=sandbox, accept=accept, progress=progress
    )
    show_task(task)
    if task.state != "verified":
        raise SystemExit(1)
