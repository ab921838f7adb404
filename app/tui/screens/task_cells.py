"""How a task's facts read."""

from app.text import figure
from app.tui.widgets.line import Line, fit, joined
from curation.shelf import Shelved
from runner.store.tasks import TaskRecord

_KINDS = {
    "check": "Pass or fail, from validators that the agent never sees",
    "rubric": "Replicate a paper; a judge model grades a rubric",
}


def title(task: TaskRecord) -> str:
    return f"{task.name} v{task.version}" if task.version else task.name


def reproduced(task: TaskRecord) -> str:
    return "-" if task.baseline is None else f"{figure(task.baseline)} ± {figure(task.spread)}"


def facts(entry: Shelved) -> list[Line]:
    task = entry.task
    claim = "" if task.published is None else f"{task.metric} {figure(task.published)}"
    allowed = "" if task.tolerance is None else f"{task.tolerance:.1%} allowed"
    validation = task.validation_baseline
    baseline = [
        f"{len(task.scores)} seeds: {', '.join(map(figure, task.scores))}" if task.scores else "",
        "" if validation is None else f"{figure(validation)} on validation data",
    ]
    fetches = "Press v to add it, check that it works, and seal it."
    named: dict[str, Line] = {
        "Kind": _KINDS.get(task.kind, ""),
        "Claim": joined([claim, allowed]),
        "Baseline": joined(baseline),
        "Content": task.hash[:16],
        "Accepted": task.accepted or "",
        "Withdrawn": task.withdrawn or "",
        "Problem": [(task.reason, "bad")] if task.reason else "",
        "Next": fetches if entry.origin == "built in" else " ".join(entry.lacks),
    }
    return [joined([fit([(name, "dim")], 10), fact], "") for name, fact in named.items() if fact]
