import sys
from collections.abc import Callable

import click

from app.cli.describe import show_runs
from app.cli.output import json_option, progress, wants_json
from curation.demo import run_demo
from runner.store import Store
from runner.store.run import Run


@click.command("demo")
@json_option
def command() -> None:
    """Run the whole pipeline on a built-in task. It needs no key and no Docker.

    It verifies the task, lets the sweep improve it, and runs two scripted agents that cheat.
    On a terminal you watch it in the app.
    """
    if wants_json() or not (sys.stdin.isatty() and sys.stdout.isatty()):
        store = Store()
        show_runs(store, run_demo(store, progress))
        return
    from app.tui import open_app

    done: list[Run] = []

    def job(tell: Callable[[str], None]) -> None:
        with Store() as own:
            done.extend(run_demo(own, tell))

    open_app(tab="runs", job=job)
    show_runs(Store(), done, empty="The demo was left early. Runs that had started go on.")
