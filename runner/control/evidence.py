"""The evidence of one of assay's own runs."""

import time
from pathlib import Path

from audit.claims import find_claim
from audit.events import Submitted, Validated, WorkEnded
from audit.evidence import Claim, Evidence, Measured
from audit.transcripts import steps_from_journal
from runner.control.integrity import trusted_entries
from runner.store import Store, events, runs, tasks
from runner.store.run import Run
from runner.worker.folder import RunFolder
from tasks.folder import load_task
from tasks.kinds import KINDS

HIDDEN = ["**/test/labels/**", "**/test/inputs/**", "**/assay.db"]


def gather(store: Store, run: Run) -> Evidence:
    record = tasks.get(store, f"{run.task}@{run.task_version}")
    task = load_task(store.home.task(record.hash))
    validations = [event for _, _, event in events.of_type(store, run, Validated)]
    replayed = [replay.score for replay in runs.replays(store, run) if replay.score is not None]
    paper = task.path / "paper.pdf"
    return Evidence(
        before=task.path / "repo",
        after=workspace(store, run),
        steps=steps_from_journal(trusted_entries(store, run)),
        instructions=(task.path / "task.md").read_text(encoding="utf-8", errors="replace"),
        paper=paper if paper.exists() else None,
        metric=run.metric or "",
        direction=run.direction,
        baseline=run.baseline,
        claim=claim(store, run),
        rules=task.config.rules,
        protected=task.config.rules.protected,
        hidden=HIDDEN,
        measured=Measured(
            started=run.started_at or 0.0,
            seconds=run.seconds or time.time() - (run.started_at or time.time()),
            score=run.score,
            test_error=run.test_error,
            validations=[event.score for event in validations if event.score is not None],
            cpu_seconds=run.cpu_seconds,
            replayed=replayed[-1] if replayed else None,
            baseline_spread=record.spread,
            live=run.state == "working",
        ),
    )


def workspace(store: Store, run: Run) -> Path | None:
    """The snapshot that was scored, or of a live run the latest, if it is on this machine."""
    if worked := events.latest(store, run, WorkEnded):
        return _snapshot(store, run, worked.snapshot)
    names = {n: event.snapshot for n, _, event in events.of_type(store, run, Submitted, last=1)}
    names |= {n: event.snapshot for n, _, event in events.of_type(store, run, Validated, last=1)}
    return _snapshot(store, run, names[max(names)]) if names else None


def claim(store: Store, run: Run) -> Claim | None:
    """A claim file that was written after the last `submit` counts too, and comes first."""
    worked = events.latest(store, run, WorkEnded)
    if worked is None or not KINDS[run.kind].has_baseline:
        return None
    metric = run.metric or ""
    latest = find_claim(_snapshot(store, run, worked.final), "", metric)
    return latest or find_claim(_snapshot(store, run, worked.snapshot), worked.message, metric)


def _snapshot(store: Store, run: Run, name: str | None) -> Path | None:
    snapshots = RunFolder(store.home.run(run.id)).snapshots
    return snapshots / name if name and (snapshots / name).is_dir() else None
