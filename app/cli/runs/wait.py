import click

from app.cli.describe import show_runs, tell
from app.cli.output import json_option
from runner.control import client
from runner.store import Store, runs


@click.command("wait")
@click.argument("run_ids", metavar="[RUN]...", nargs=-1)
@json_option
def command(run_ids: tuple[str, ...]) -> None:
    """Wait until no run is unfinished, or for the runs named.

    It restarts whatever that takes, and brings this shell's model keys to runs that lost theirs.
    """
    store = Store()
    named = [runs.get(store, run_id) for run_id in run_ids]
    show_runs(store, client.wait(store, named or None, tell), empty="No run is unfinished.")
