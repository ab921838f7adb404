import click

from app.cli.describe import metric, reproduced
from app.cli.output import json_option, show, table
from app.text import figure
from curation import overview
from runner.control.views import task_json
from runner.store import Store, tasks
from tasks import builtin


@click.command("list")
@json_option
def command() -> None:
    """List the current version of each task, and the drafts."""
    store = Store()
    drafts = {draft.name: draft for draft in overview.listed(store)}
    stored = [task for task in tasks.current(store) if task.name not in drafts]
    found = [*stored, *map(overview.as_record, drafts.values())]
    states = {task.name: f"{task.state} v{task.version}" for task in stored}
    states |= {name: overview.standing(draft) for name, draft in drafts.items()}
    rows = [
        (t.name, t.domain, states[t.name], metric(t), figure(t.published), reproduced(t))
        for t in found
    ]
    header = ("TASK", "DOMAIN", "STATE", "METRIC", "PAPER", "REPRODUCED")
    text = table(header, rows) if found else "No tasks yet."
    if others := [name for name in builtin.EVERY_NAME if name not in {task.name for task in found}]:
        text += f"\nBuilt in, and ready for `assay task verify NAME`: {', '.join(others)}."
    show([task_json(task) for task in found], text)
