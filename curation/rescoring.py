"""A mended scorer: the stored predictions are scored again, under a new version of the task."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from audit.events import Finished
from curation import register
from curation.verify import baseline_figures, mismatch
from runner import keys
from runner.control import auditing
from runner.control.finishing import score_output, standing
from runner.control.reviewing import reviewer
from runner.control.seals import open_sealed
from runner.store import Store, corrections, events, flags, runs, tasks
from runner.store.corrections import Correction
from runner.store.run import Run
from runner.store.tasks import TaskRecord
from runner.worker.endings import with_fault
from tasks.errors import BadInput, CheckFailed
from tasks.folder import Task, check_task
from tasks.scoring import Score
from tasks.tree import content_hash, file_hash

# Predictions only stand under a task that showed the agent and `predict` the same things.
_SEEN = ("task.md", "paper.pdf", "repo", "data", "assets", "test/inputs", "val/inputs")
_MAY_CHANGE = {"metric", "other_metrics", "domain"}
_FIGURES = ("task_version", "metric", "baseline", "score", "metrics", "improvement", "beyond_noise")
_JUDGEMENTS = ("success", "verdict", "owner", "reason")
"""Kept only as they were before, since the audit that follows may change them again."""


def rescore(
    store: Store,
    reference: str,
    folder: Path,
    reason: str,
    accept: str | None = None,
    progress: Callable[[str], None] = lambda message: None,
) -> Correction:
    """Move every run of a sealed task to the version in `folder`. All of them move, or none.

    `accept` is a reason to go on although the baseline now misses the published figure.
    """
    if not reason.strip():
        raise BadInput("A correction needs its reason. Say what was wrong with the scorer.")
    mended, mended_hash = check_task(folder), content_hash(folder)
    old = _sealed_version(store, reference, mended_hash)
    _refuse_other_changes(open_sealed(store.home, old), mended)
    found = _finished_runs(store, old)
    scores = {}
    for run in found:
        if (finished := events.latest(store, run, Finished)) and finished.predicted:
            progress(f"Scoring {run.id} again.")
            scores[run.id] = score_output(store, run, mended)
    with store.transaction():
        new = register.add_folder(store, folder)
        if new.hash != mended_hash or len(_finished_runs(store, old)) != len(found):
            raise BadInput(f"{folder} or the runs of {old.name} changed meanwhile. Try again.")
        if new.state != "verified":
            new = _seal(store, old, new, _baseline(old, found, scores), accept)
        changes = [_move(store, run, new, mended, scores.get(run.id)) for run in found]
        record = corrections.add(
            store, old.name, old.version, "rescore", reason.strip(), reviewer(), changes
        )
    for run, change in zip(found, changes, strict=True):
        # A claim is held against the score, so a flag may come or go with it.
        if run.role == "agent" and run.score != change["before"]["score"]:
            auditing.audit_finished(store, run, run.judge, keys.from_environment())
        if run.verdict != change["before"]["verdict"]:
            progress(f"{run.id} is now {run.verdict}. See `assay runs show {run.id}`.")
    return record


def _sealed_version(store: Store, reference: str, mended_hash: str) -> TaskRecord:
    """The mended folder may have been added already, and is then the current version."""
    named = tasks.get(store, reference)
    if named.kind != "improve":
        raise BadInput(f"{named.name} is a {named.kind} task, which has no predictions to score.")
    versions = [named] if "@" in reference else tasks.versions(store, named.name)
    sealed = [task for task in versions if task.state == "verified" and task.hash != mended_hash]
    with_runs = [task for task in sealed if runs.count(store, _of(task))]
    if not with_runs:
        raise BadInput(
            f"No sealed version of {reference} has runs and differs from this folder. "
            "Mend the scorer, the labels or [metric] in a copy of the task, and give that copy."
        )
    return max(with_runs, key=lambda task: task.added_at)


def _refuse_other_changes(old: Task, new: Task) -> None:
    before, after = (task.config.model_dump(exclude=_MAY_CHANGE) for task in (old, new))
    changed = [f"{name} in task.toml" for name in before if before[name] != after[name]]
    seen = [*_SEEN, *filter(None, [old.config.environment.dockerfile])]
    changed += [name for name in seen if _digest(old.path / name) != _digest(new.path / name)]
    if changed:
        raise BadInput(
            f"{new.path} also changes {', '.join(changed)}, which the runs depended on. Change "
            "only the scorer, the labels and the metrics, or add it as a new version and run again."
        )


def _digest(path: Path) -> str | None:
    if path.is_dir():
        return content_hash(path)
    return file_hash(path) if path.exists() else None


def _of(task: TaskRecord) -> runs.Filter:
    return runs.Filter(task=task.name, task_version=task.version)


def _finished_runs(store: Store, task: TaskRecord) -> list[Run]:
    found = runs.page(store, _of(task), "oldest")
    if live := [run.id for run in found if run.state != "done"]:
        raise BadInput(f"{live[0]} is still running on {task.name}. Run `assay runs wait` first.")
    return found


def _baseline(old: TaskRecord, found: Sequence[Run], scores: dict[str, Score]) -> dict[str, object]:
    """The figures of the runs that gave the old baseline, under the mended scorer."""
    scored = [run for run in found if run.role == "baseline" and run.score is not None]
    latest = list({run.seed: run for run in scored}.values())[: len(old.scores)]
    if len(latest) < 2:
        raise BadInput(
            f"The baseline's predictions for {old.name} are not in the store. Add the mended "
            "folder with `assay task add`, verify it, and then score again."
        )
    again = []
    for run in latest:
        score = scores[run.id]
        if score.value is None:
            raise CheckFailed(
                f"The mended scorer gives the baseline ({run.id}) no score: {score.reason}. "
                "Nothing was changed."
            )
        error = score.metrics.get("standard_error", score.error)
        again.append(replace(run, score=score.value, metrics=score.metrics, test_error=error))
    # Validation was measured by the old scorer, and its predictions are not kept.
    return baseline_figures(again) | {"validation_baseline": None}


def _seal(
    store: Store, old: TaskRecord, new: TaskRecord, figures: dict[str, Any], accept: str | None
) -> TaskRecord:
    missed = mismatch(new, figures["baseline"])
    accepted = (accept or old.accepted) if missed else None
    if missed and not accepted:
        raise CheckFailed(
            f"Under the mended scorer the baseline scores {figures['baseline']:.4g}, and "
            f"{new.published:.4g} was published. Nothing was changed. Correct the scorer or "
            "`published`, or give --accept REASON."
        )
    now = time.time()
    sealed = {"state": "verified", "reason": None, "measured_at": now, "sealed_at": now}
    return tasks.update(store, new, accepted=accepted, withdrawn=old.withdrawn, **sealed, **figures)


def _move(
    store: Store, run: Run, record: TaskRecord, task: Task, score: Score | None
) -> dict[str, Any]:
    """Returns the run's figures before and after."""
    vars(run).update(vars(runs.get(store, run.id)))
    before = {name: getattr(run, name) for name in (*_FIGURES, *_JUDGEMENTS)}
    changes = {
        name: getattr(record, name) for name in ("domain", "metric", "direction", "published")
    }
    changes |= {"task_version": record.version, "task_hash": record.hash}
    if run.role != "baseline":
        changes["baseline"] = record.baseline
    if score is not None:
        against = replace(record, baseline=None, scores=[]) if run.role == "baseline" else record
        changes |= standing(against, task, score) | _ending(store, run, score)
    runs.update(store, run, **changes)
    flags.settle(store, run)
    after = {name: getattr(run, name) for name in _FIGURES}
    return {"run": run.id, "role": run.role, "agent": run.agent, "before": before, "after": after}


def _ending(store: Store, run: Run, score: Score) -> dict[str, Any]:
    """A run that the old scorer's fault ended now counts, unless a retry took its place."""
    finished = events.latest(store, run, Finished)
    if finished is None or runs.retry(store, run):
        return {}
    ending = with_fault(finished.ending, score.reason) if score.reason else finished.ending
    return ending.model_dump()
