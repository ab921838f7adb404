"""Verification: the baseline goes through the three stages, and the task is sealed if it holds."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from curation.controls import objection
from curation.register import find_or_add_builtin
from runner.control import client, queueing
from runner.control.seals import open_sealed
from runner.store import Store, hosts, runs, tasks
from runner.store.run import Run
from runner.store.tasks import TaskRecord
from tasks.errors import BadInput, InfrastructureError
from tasks.kinds import KINDS

SEEDS = 3


def verify(
    store: Store,
    reference: str,
    *,
    seeds: int = SEEDS,
    host: str = hosts.LOCAL,
    sandbox: str | None = None,
    accept: str | None = None,
    progress: Callable[[str], None] = lambda message: None,
) -> TaskRecord:
    """Returns the task, verified or failed. A sealed task keeps its baseline.

    `accept` is a maintainer's reason to seal a baseline that misses the published figure.
    """
    record = find_or_add_builtin(store, reference)
    if record.state == "verified":
        open_sealed(store.home, record)
        return record
    if not (accept and record.scores):
        record = reproduce(store, record, seeds, host, sandbox, progress)
    return seal(store, record, accept)


def reproduce(
    store: Store,
    record: TaskRecord,
    seeds: int = SEEDS,
    host: str = hosts.LOCAL,
    sandbox: str | None = None,
    progress: Callable[[str], None] = lambda message: None,
) -> TaskRecord:
    """Measure an unsealed task's baseline. Its `reason` then says what stands against sealing."""
    if seeds < 2:
        raise BadInput(f"{seeds} seed(s) give no spread. Use two or more; three is the default.")
    task = open_sealed(store.home, record)
    request = queueing.Request(
        task=f"{record.name}@{record.version}",
        agent="baseline",
        role="baseline",
        repeats=seeds,
        seconds=task.config.resources.train_time,
        hosts=(host,),
        sandbox=sandbox,
    )

    def tell(run: Run) -> None:
        which = f"seed {run.seed}" if task.config.traits.has_baseline else run.agent
        progress(f"{record.name}, {which} ({run.id}): {run.waiting or run.state}")

    if not task.config.traits.has_baseline:
        reason = objection(store, task, replace(request, repeats=1), tell)
        state = "failed" if reason else "draft"
        return _unless_sealed(store, record, state=state, reason=reason, measured_at=time.time())
    queued = _interrupted(store, record) or queueing.start(store, request)
    last_attempts = {run.seed: run for run in client.wait(store, queued, tell)}
    return _record(store, record, list(last_attempts.values()))


def seal(store: Store, record: TaskRecord, accept: str | None = None) -> TaskRecord:
    """Seal a task whose baseline was measured, and either holds or is accepted."""
    measured = record.baseline is not None
    if not KINDS[record.kind].has_baseline:
        measured = record.measured_at is not None and not record.reason
    if not measured or (record.reason and not accept):
        return record
    accepted = accept if record.reason else None
    return _unless_sealed(
        store, record, state="verified", sealed_at=time.time(), reason=None, accepted=accepted
    )


def _interrupted(store: Store, record: TaskRecord) -> list[Run]:
    """The runs of a verification that nobody waited for to its end."""
    where = runs.Filter(role="baseline", task=record.name, task_version=record.version)
    latest = {run.seed: run for run in runs.page(store, where, "oldest")}
    fresh = [run for run in latest.values() if (run.queued_at or 0) > (record.measured_at or 0)]
    usable = all(run.owner not in ("user", "infrastructure") for run in fresh)
    return fresh if usable else []


def _record(store: Store, record: TaskRecord, done: Sequence[Run]) -> TaskRecord:
    for run in done:
        if run.owner in ("infrastructure", "user"):
            raise InfrastructureError(
                f"The baseline run {run.id} did not finish: {run.reason}. "
                f"Nothing was concluded. Run `assay task verify {record.name}` again."
            )
    fields: dict[str, object] = {"baseline": None, "spread": None, "scores": [], "metrics": {}}
    reason = next(filter(None, map(_fault, done)), None)
    if reason is None:
        fields = baseline_figures(done)
        reason = mismatch(record, statistics.mean(run.score or 0.0 for run in done))
    state = "failed" if reason else "draft"
    return _unless_sealed(
        store, record, state=state, reason=reason, measured_at=time.time(), **fields
    )


def _fault(run: Run) -> str | None:
    if run.score is not None and run.reason == "finished":
        return None
    return (
        f"The baseline failed with seed {run.seed}: {run.reason}. See `assay runs logs {run.id}`."
    )


def baseline_figures(done: Sequence[Run]) -> dict[str, object]:
    scores = [run.score for run in done if run.score is not None]
    shared = set.intersection(*(set(run.metrics) for run in done))
    return {
        "scores": scores,
        "baseline": statistics.mean(scores),
        "spread": statistics.stdev(scores),
        "metrics": {name: statistics.mean(run.metrics[name] for run in done) for name in shared},
        "validation_baseline": _mean([run.best_validation for run in done]),
        "test_error": _mean([run.test_error for run in done]),
    }


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.mean(known) if known else None


def mismatch(record: TaskRecord, baseline: float) -> str | None:
    """No share of zero exists, so against a published zero the tolerance is absolute."""
    published, tolerance = record.published or 0.0, record.tolerance or 0.0
    distance = abs(baseline - published) / (abs(published) or 1.0)
    if distance <= tolerance + 1e-12:
        return None
    return (
        f"The baseline scores {baseline:.4g}, which is {distance:.1%} from the published "
        f"{published:.4g}; {tolerance:.1%} is allowed. Mend the task and add it again, or seal it "
        f"as it is with `assay task verify {record.name} --accept REASON`."
    )


def _unless_sealed(store: Store, record: TaskRecord, **changes: object) -> TaskRecord:
    """Another verification may have sealed it meanwhile."""
    with store.transaction():
        now = tasks.get(store, f"{record.name}@{record.version}")
        return now if now.state == "verified" else tasks.update(store, now, **changes)
