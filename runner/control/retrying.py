"""Another attempt at a run. It is a new run with `retry_of`, and the old one stays on record."""

import os
import secrets
import shutil

from audit.events import WorkEnded
from runner import journal
from runner.control.client import wake
from runner.control.queueing import enqueue
from runner.store import Store, runs
from runner.store.run import Run
from runner.worker.folder import RunFolder
from tasks.errors import BadInput

RETRIES = 2
_REPEATED = (
    *("role", "kind", "task", "task_version", "task_hash", "domain", "metric", "direction"),
    *("published", "baseline", "validation_baseline", "agent", "model", "skills", "seed"),
    *("sandbox", "judge", "time_limit", "token_limit", "cost_limit", "campaign", "cell"),
    *("allocation", "replay_of", "variables", "hosts", "needs"),
)


def after_fault(store: Store, run: Run) -> Run | None:
    """The retry that a run is owed, if the infrastructure ended it."""
    if run.owner == "infrastructure" and run.attempt <= RETRIES and not run.stop_requested:
        return another_attempt(store, run)
    return None


def retry(store: Store, run_id: str) -> Run:
    """At a user's request. A run that counts cannot be tried again: that would pick the best."""
    with store.transaction():
        run = runs.get(store, run_id)
        if run.state != "done":
            raise BadInput(f"{run.id} is still {run.state}. Stop it first, or wait for it.")
        if run.imported or run.ending_counts:
            raise BadInput(f"{run.id} counts in the results. Start a new run with `assay run`.")
        if existing := runs.retry(store, run):
            raise BadInput(f"{run.id} was already retried, as {existing.id}. Look at that run.")
        attempt = another_attempt(store, run)
    wake(store, [attempt])
    return attempt


def another_attempt(store: Store, run: Run) -> Run:
    """Call it inside a transaction, so that the folder is ready before the run can be seen."""
    attempt = Run(**{name: getattr(run, name) for name in _REPEATED})
    attempt.retry_of, attempt.attempt = run.id, run.attempt + 1
    attempt.spec = run.spec | {"token": secrets.token_hex(4)}
    old = RunFolder(store.home.run(run.id))
    enqueue(store, attempt, old.given)
    if run.owner == "infrastructure":
        _inherit_work(old, RunFolder(store.home.run(attempt.id)))
    return attempt


def _inherit_work(old: RunFolder, new: RunFolder) -> None:
    """Where the fault came after the work, the new attempt starts from that work."""
    position = journal.Position()
    try:
        events = (entry.event for entry in journal.read(old.journal, position))
        worked = next((event for event in events if isinstance(event, WorkEnded)), None)
    except journal.AlteredJournal:
        return
    if worked is None or worked.ending.owner == "infrastructure" or worked.snapshot is None:
        return
    if (old.snapshots / worked.snapshot).is_dir():
        shutil.copytree(old.snapshots, new.snapshots, symlinks=True, copy_function=os.link)
        shutil.copyfile(old.journal, new.journal)
        os.truncate(new.journal, position.offset)
