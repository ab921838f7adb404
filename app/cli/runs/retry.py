import click

from app.cli.output import json_option, show
from runner.control import retrying
from runner.control.views import runs_json
from runner.store import Store


@click.command("retry")
@click.argument("run_id", metavar="RUN")
@json_option
def command(run_id: str) -> None:
    """Queue another attempt at a run that a user, its task or the infrastructure ended."""
    store = Store()
    attempt = retrying.retry(store, run_id)
    show(runs_json(store, [attempt])[0], f"{attempt.id} is queued as a retry of {run_id}.")
