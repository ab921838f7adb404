"""What the commands that record a decision share."""

from dataclasses import asdict

import click

from app.cli.output import json_option, show
from runner.control import reviewing
from runner.control.views import runs_json
from runner.store import Store, decisions
from runner.store.decisions import Action
from runner.store.run import Run


def deciding_command(action: Action, summary: str) -> click.Command:
    @click.command(action, help=f"{summary}\n\nGive a flag's number, or a run for all its flags.")
    @click.argument("target", metavar="FLAG_OR_RUN")
    @click.option("--note", default="", help="Why. It is kept with the decision.")
    @json_option
    def command(target: str, note: str) -> None:
        store = Store()
        show_outcome(store, reviewing.decide(store, target, action, note))

    return command


def show_outcome(store: Store, run: Run) -> None:
    history = [asdict(decision) for decision in decisions.of_run(store, run)]
    text = f"{run.id} is {run.verdict or run.state}, with {run.open_flags} open flag(s)."
    show(runs_json(store, [run])[0] | {"decisions": history}, text)
