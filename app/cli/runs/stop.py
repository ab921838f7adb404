import click

from app.cli.describe import tell
from app.cli.output import json_option, show
from runner.control import client, stopping
from runner.control.views import runs_json
from runner.store import Store, hosts


@click.command("stop")
@click.argument("run_id", metavar="RUN")
@click.option("--detach", is_flag=True, help="Return without waiting for the run to end.")
@json_option
def command(run_id: str, detach: bool) -> None:
    """Stop a run. What it left is scored, and counts in no result.

    Stopping it again while it predicts gives up the score too.
    """
    store = Store()
    run = stopping.stop(store, run_id)
    if run.state != "done" and not detach and not hosts.get(store, str(run.host)).problem:
        run = client.wait(store, [run], tell)[0]
    outcome = f"ended ({run.owner}): {run.reason}" if run.state == "done" else "was asked to stop"
    show(runs_json(store, [run])[0], f"{run.id} {outcome}.")
