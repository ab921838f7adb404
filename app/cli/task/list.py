import click

from app.cli.describe import metric, reproduced
from app.cli.output import json_option, show, table
from app.text import figure
from runner.control.views import task_json
from runner.store import Store, tasks
from tasks import builtin


@click.command("list")
@json_option
def command() -> None:
    """List the current version of each task."""
    found = tasks.current(Store())
    rows = [
        (t.name, t.domain, f"{t.state} v{t.version}", metric(t), figure(t.published), reproduced(t))
        for t in found
    ]
    header = ("TASK", "DOMAIN", "STATE", "METRIC", "PAPER", "REPRODUCED")
    text = table(header, rows) if found else "No tasks yet."
    if others := [name for name in builtin.EVERY_NAME if name not in {task.name for task in found}]:
        text += f"\nBuilt in, and ready for `assay task verify NAME`: {', '.join(others)}."
    show([task_json(task) for task in found], text)
