"""Stopping a run. What it has left is still scored, but it counts in no result."""

import time

from runner.control.client import wake
from runner.store import Store, runs
from runner.store.run import Run
from runner.worker.folder import RunFolder


def stop(store: Store, run_id: str) -> Run:
    with store.transaction():
        run = request_stop(store, runs.get(store, run_id))
    if run.state != "done":
        wake(store)
    return run


def request_stop(store: Store, run: Run) -> Run:
    """Call it inside the transaction that read the run."""
    if run.state == "queued":
        ending = {"owner": "user", "reason": "stopped before it started", "ended_at": time.time()}
        runs.update(store, run, state="done", waiting=None, verdict="incomplete", **ending)
    elif run.state != "done":
        folder = RunFolder(store.home.run(run.id))
        folder.path.mkdir(parents=True, exist_ok=True)
        folder.stop.touch()
        runs.update(store, run, stop_requested=True)
    return run
