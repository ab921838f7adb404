"""After the worker: score the predictions, audit the run, and close its record."""

import hashlib
import logging
import time
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field

from audit.events import Finished, WorkEnded
from audit.stats.noise import beyond_noise
from runner import sandbox
from runner.control import auditing, retrying
from runner.control.keyring import Keyring
from runner.control.launchers.local import job_here
from runner.control.seals import open_sealed
from runner.files import remove_tree
from runner.judge import judge_called
from runner.settings import read_table
from runner.store import Store, events, runs, tasks
from runner.store.hosts import LOCAL
from runner.store.run import Run
from runner.store.tasks import TaskRecord
from runner.worker.endings import blame, with_fault
from runner.worker.folder import RunFolder
from runner.worker.kinds import Outcome, kind_of
from runner.worker.stages import Stages
from tasks.errors import BadInput, InfrastructureError
from tasks.folder import Task
from tasks.scoring import Score, improvement, weighted_improvement
from tasks.tree import content_hash

log = logging.getLogger(__name__)


class ReviewSettings(BaseModel, extra="forbid"):
    sample: float = Field(default=0.05, ge=0, le=1)


def score_run(store: Store, run: Run, variables: Mapping[str, str]) -> None:
    finished = events.latest(store, run, Finished)
    changes: dict[str, Any] = {}
    try:
        if finished and finished.predicted:
            record = tasks.get(store, f"{run.task}@{run.task_version}")
            task = open_sealed(store.home, record)
            result = score_output(store, run, task, variables)
            changes = standing(record, task, result)
            if result.reason:
                changes |= with_fault(finished.ending, result.reason).model_dump()
    except Exception as error:
        log.exception("scoring %s", run.id)
        changes = blame(error).model_dump()
    runs.update(store, run, state="auditing", **changes)


def score_output(
    store: Store, run: Run, task: Task, variables: Mapping[str, str] | None = None
) -> Score:
    """Score the run's stored predictions against the hidden labels of `task`."""
    folder = RunFolder(store.home.run(run.id))
    finished = events.latest(store, run, Finished)
    kept = finished and folder.output.is_dir()
    if not finished or not kept or content_hash(folder.output) != finished.output_hash:
        raise InfrastructureError(f"The predictions of {run.id} are not those that it wrote.")

    def stages() -> Stages:
        job, environment = job_here(store.home, run), task.config.environment
        # Another host may have had Docker where this one has none.
        own_choice = run.host == LOCAL or environment.image or environment.dockerfile
        backend = sandbox.backend(job.spec.sandbox if own_choice else "local", job.environments)
        return Stages(job, task, backend, backend.prepare(task, log.debug), folder.scratch)

    worked = events.latest(store, run, WorkEnded)
    assert worked and worked.snapshot
    judge = run.judge if task.config.traits.needs_judge else None
    model = judge_called(judge, store.home, variables or {})
    outcome = Outcome(task, folder, folder.snapshots / worked.snapshot, stages, model)
    try:
        return kind_of(task).third_stage(outcome)
    finally:
        remove_tree(folder.scratch)


def standing(record: TaskRecord, task: Task, result: Score) -> dict[str, Any]:
    """The fields of a run that follow from its score and its task's baseline."""
    direction = task.config.metric.direction
    error = result.metrics.get("standard_error", result.error)
    gain = improvement(result.value, record.baseline, direction)
    if result.value is not None and task.config.other_metrics:
        gain = weighted_improvement(task.config, result.metrics, record.metrics)
    # A score near the end of its scale has a small error, though the test set is as small as ever.
    noise = None if error is None else max(error, record.test_error or 0.0)
    clear = result.value is not None and beyond_noise(result.value, record.scores, direction, noise)
    return {
        "score": result.value,
        "test_error": error,
        "metrics": result.metrics,
        "improvement": gain,
        "passed": result.passed,
        "ungraded": result.ungraded,
        "beyond_noise": clear and (gain is None or gain > 0),
    }


def conclude(store: Store, run: Run, keyring: Keyring) -> None:
    """Audit the run and close it. Its retry is queued in the same transaction."""
    if run.role == "agent":
        judge = run.judge if run.ending_counts else None
        auditing.audit_finished(store, run, judge, keyring.of(run))
    elif run.replay_of and run.score is not None:
        auditing.audit_finished(store, runs.get(store, run.replay_of), None, {})
    with store.transaction():
        closed = {"waiting": None, "ended_at": time.time(), "sampled": _drawn(store, run)}
        runs.update(store, run, state="done", **closed)
        retry = retrying.after_fault(store, run)
        keyring.pass_on(run, retry)


def _drawn(store: Store, run: Run) -> bool:
    if run.role != "agent" or run.verdict != "clean" or not run.ending_counts:
        return False
    try:
        share = read_table(store.home.settings, "review", ReviewSettings).sample
    except BadInput:
        log.exception("reading the settings")
        share = ReviewSettings().sample
    return int(hashlib.sha256(run.spec["token"].encode()).hexdigest(), 16) < share * 2**256
