from typing import get_args

import click

from app.cli.describe import show_runs
from app.cli.output import json_option, progress, wants_json
from runner.store import Store, runs
from runner.store.run import State

_SCREENFUL = 50


@click.command("list")
@click.option("--task", help="Only runs of this task.")
@click.option("--agent", help="Only runs of this agent.")
@click.option("--state", type=click.Choice(get_args(State)), help="Only runs in this state.")
@click.option("--campaign", help="Only runs of this campaign.")
@click.option("--all", "everything", is_flag=True, help="Baselines, probes and replays too.")
@click.option(
    "--limit",
    type=click.IntRange(1, 2**62),
    help=f"Only the newest N. The table shows {_SCREENFUL}, and JSON has all.",
)
@json_option
def command(
    task: str | None,
    agent: str | None,
    state: str | None,
    campaign: str | None,
    everything: bool,
    limit: int | None,
) -> None:
    """List runs, oldest first."""
    store = Store()
    role = None if everything else "agent"
    where = runs.Filter(role=role, task=task, agent=agent, state=state, campaign=campaign)
    newest = runs.page(store, where, limit=limit or (-1 if wants_json() else _SCREENFUL))
    show_runs(store, newest[::-1], empty="No runs. Start one with `assay run` or `assay demo`.")
    if limit is None and not wants_json() and (total := runs.count(store, where)) > _SCREENFUL:
        progress(f"These are the newest {_SCREENFUL} of {total:,}. Use --limit for more.")
