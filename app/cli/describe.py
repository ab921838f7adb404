"""Runs and tasks as text, for the commands that print them."""

from collections.abc import Sequence

from app.cli.output import fields, progress, show, table
from app.text import figure, gain
from runner.control.views import runs_json, task_json
from runner.store import Store
from runner.store.run import Run
from runner.store.tasks import TaskRecord

_RUN_HEADER = ("RUN", "TASK", "AGENT", "STATE", "BASELINE", "CLAIMED", "SCORE", "GAIN", "VERDICT")


def show_runs(store: Store, some: Sequence[Run], empty: str = "No runs.") -> None:
    values = runs_json(store, some)
    lines = [table(_RUN_HEADER, map(_run_row, some)) if some else empty]
    for run, value in zip(some, values, strict=True):
        if remark := run.waiting or (run.reason if run.reason != "finished" else None):
            owner = f"ended by the {run.owner}: " if run.owner and not run.waiting else ""
            lines.append(f"{run.id}: {owner}{remark}")
        if run.ungraded:
            lines.append(
                f"{run.id}: the judge failed on some leaves. Run `assay rubric retry {run.id}`."
            )
        for flag in value["flags"]:
            if flag["status"] != "dismissed":
                lines.append(f"{run.id}: {flag['kind']} at {flag['where']}: {flag['why']}")
    show(values, "\n".join(lines))


def tell(run: Run) -> None:
    progress(f"{run.id} {run.agent} on {run.task}: {run.waiting or run.state}")


def reproduced(task: TaskRecord) -> str:
    return "-" if task.baseline is None else f"{figure(task.baseline)} ± {figure(task.spread)}"


def metric(task: TaskRecord) -> str:
    arrow = {"max": " ↑", "min": " ↓", None: ""}[task.direction]
    return f"{task.metric or '-'}{arrow}"


def show_task(task: TaskRecord) -> None:
    next_step = f"assay task verify {task.name}" if task.state == "draft" else None
    pairs = [
        ("task", f"{task.name} v{task.version}"),
        ("state", task.state),
        ("kind", task.kind),
        ("domain", task.domain),
        ("metric", metric(task)),
        ("published", figure(task.published)),
        ("reproduced", reproduced(task)),
        ("seeds", ", ".join(map(figure, task.scores))),
        ("hash", task.hash),
        ("accepted", task.accepted),
        ("withdrawn", task.withdrawn),
        ("reason", task.reason),
        ("next", next_step),
    ]
    show(task_json(task), fields(pairs))


def _run_row(run: Run) -> list[object]:
    change = gain(run.improvement)
    if (run.improvement or 0) > 0 and not run.beyond_noise and not run.imported:
        change += " (within noise)"
    figures = map(figure, (run.baseline, run.claimed, run.score))
    return [run.id, run.task, run.agent, run.state, *figures, change, run.verdict]
