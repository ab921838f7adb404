"""What stands beside a table, so that nobody reads more into it than it holds."""

from collections.abc import Iterable, Sequence

from audit.stats.outcome import Outcome, by_task
from audit.stats.paired import MIN_TASKS
from audit.stats.summary import Caveats, Summary, caveats

_LEFT_OUT = {
    "user": "stopped by a person",
    "task": "ended by a fault of the task",
    "infrastructure": "lost to the infrastructure",
    "withdrawn": "on withdrawn tasks",
}
_LISTED = 5


def notes(outcomes: Sequence[Outcome], rows: Sequence[Summary] = ()) -> list[str]:
    tasks = by_task(run for run in outcomes if run.counts)
    return [
        *_on_counting(caveats(outcomes)),
        *_on_tasks(outcomes, tasks),
        *_on_rows(rows),
    ]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[object]) -> str:
    ordered = sorted(map(str, names))
    more = f" and {len(ordered) - _LISTED:,} more" if len(ordered) > _LISTED else ""
    return ", ".join(ordered[:_LISTED]) + more


def _on_counting(found: Caveats) -> Iterable[str]:
    if found.awaiting_review:
        runs = counted(found.awaiting_review, "flagged run")
        yield f"Provisional: {runs} awaiting review, counted as gamed."
    if found.incomplete:
        runs = counted(found.incomplete, "run")
        yield f"Provisional: {runs} with an incomplete audit, counted as no success."
    if found.left_out:
        parts = [f"{counted(n, 'run')} {_LEFT_OUT[why]}" for why, n in found.left_out_by.items()]
        yield f"Left out: {', '.join(parts)}."
    if found.unfinished:
        yield f"Not counted yet: {counted(found.unfinished, 'unfinished run')}."
    if found.imported:
        yield f"Imported: {counted(found.imported, 'run')} that assay neither scored nor audited."
    if found.touched:
        yield f"Touched: {counted(found.touched, 'run')} in which a person opened a shell."


def _on_tasks(outcomes: Sequence[Outcome], tasks: dict[str, list[Outcome]]) -> Iterable[str]:
    withdrawn = {(run.task, run.withdrawn) for run in outcomes if run.withdrawn is not None}
    for task, reason in sorted(withdrawn):
        yield f"Withdrawn: {task} ({reason})."
    accepted = {(r.task, r.accepted) for runs in tasks.values() for r in runs if r.accepted}
    for task, reason in sorted(accepted):
        yield f"The baseline of {task} misses the published figure, and was accepted ({reason})."
    if mixed := [task for task, runs in tasks.items() if len({r.task_version for r in runs}) > 1]:
        yield f"Runs on different versions of one task are pooled: {listed(mixed)}."
    if zero := [task for task, runs in tasks.items() if any(r.baseline == 0 for r in runs)]:
        yield f"A baseline of zero gives no percentage, so only the rates count {listed(zero)}."


def _on_rows(rows: Sequence[Summary]) -> Iterable[str]:
    for row in rows:
        if row.gains.outlier and "task" not in row.group:
            name = " ".join(value for value in row.group.values() if value) or "all runs"
            yield (
                f"One run, {row.gains.outlier}, makes most of the mean gain of {name}. "
                f"Without it the mean is {row.gains.mean_improvement_without_outlier:+.1f}%."
            )
    sizes = {(row.kind, row.coverage.total) for row in rows if row.coverage.total}
    split_by_task = any("task" in row.group or "domain" in row.group for row in rows)
    most = max((tasks for _, tasks in sizes), default=0)
    if 0 < most < MIN_TASKS and len(rows) > 1 and not split_by_task:
        yield f"Too few tasks for a ranking: it takes {MIN_TASKS}, and no row has over {most}."
    if len(sizes) > len({kind for kind, _ in sizes}) and not split_by_task:
        yield "The rows cover different tasks. `assay compare` uses only those that two share."
