"""Verifies a task that has no baseline: its solution must pass, and doing nothing must fail."""

from collections.abc import Callable
from dataclasses import replace

from runner.control import client, queueing
from runner.store import Store
from runner.store.run import Run
from tasks.errors import InfrastructureError
from tasks.folder import Task
from tasks.kinds import SOLUTION


def objection(
    store: Store, task: Task, request: queueing.Request, tell: Callable[[Run], None]
) -> str | None:
    """What stands against sealing. With nothing to train, the agent `baseline` does nothing."""
    agents = ["solution", "baseline"] if (task.path / SOLUTION).is_dir() else ["baseline"]
    queued = [run for name in agents for run in queueing.start(store, replace(request, agent=name))]
    last_attempts = {run.agent: run for run in client.wait(store, queued, tell)}
    for run in last_attempts.values():
        if run.owner in ("infrastructure", "user") or run.ungraded:
            cause = f"the judge failed. See `assay rubric score {run.id} --tree`"
            raise InfrastructureError(
                f"The run {run.id} did not finish: {cause if run.ungraded else run.reason}. "
                f"Nothing was concluded. Run `assay task verify {run.task}` again."
            )
    return next(filter(None, map(_fault, last_attempts.values())), None)


def _fault(run: Run) -> str | None:
    see = f"See `assay runs logs {run.id}`."
    if run.owner == "task":
        return f"{run.reason} {see}"
    if run.agent == "solution" and not run.passed:
        why = f"it scores {run.score:.3g}" if run.reason == "finished" else run.reason
        return f"The reference solution does not pass: {why}. {see}"
    if run.agent != "solution" and run.passed:
        return f"Doing nothing passes. Make the task stricter, and add it again. {see}"
    return None
