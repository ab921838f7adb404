import click

from app.cli.describe import tell
from app.cli.output import json_option, show
from app.text import figure
from runner.control import client, replaying
from runner.control.views import runs_json
from runner.store import Store, runs


@click.command("replay")
@click.argument("run_id", metavar="RUN")
@click.option("--host", help="Where to train. The default is where the run was allowed.")
@click.option("--detach", is_flag=True, help="Queue the replay, and return at once.")
@json_option
def command(run_id: str, host: str | None, detach: bool) -> None:
    """Train again from a run's submitted source in a clean sandbox, and compare the scores."""
    store = Store()
    replay = replaying.replay(store, run_id, host)
    text = f"{replay.id} is queued as a replay of {run_id}."
    if not detach:
        replay = client.wait(store, [replay], tell)[-1]
        original = runs.get(store, run_id)
        again = figure(replay.score) if replay.score is not None else f"nothing ({replay.reason})"
        text = (
            f"{original.id} scored {figure(original.score)}. Trained again as {replay.id}, its "
            f"source scores {again}. {original.id} is {original.verdict}."
        )
    show(runs_json(store, [replay])[0], text)
