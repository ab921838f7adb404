"""A command's side of the scheduler: start it, hand it keys, and wait for runs."""

import fcntl
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence

from runner import keys, sockets
from runner.home import Home
from runner.store import Store, runs
from runner.store.run import Run
from tasks.errors import InfrastructureError

_PATIENCE = 120.0
_CHECK_EVERY = 1.0
_POLL = 0.02


def wake(store: Store, queued: Sequence[Run] = ()) -> None:
    """Return once a scheduler has seen the queue and has this process's model variables."""
    home = store.home
    message = json.dumps({"runs": [run.id for run in queued], "keys": keys.from_environment()})
    deadline = time.monotonic() + _PATIENCE
    scheduler = None
    while not _deliver(home, message):
        status = scheduler.poll() if scheduler else 0
        if (status is not None and status > 0) or time.monotonic() > deadline:
            raise InfrastructureError(
                f"The scheduler did not start; see {home.logs / 'scheduler.log'}. "
                "The runs stay queued, and `assay runs wait` tries again."
            )
        if status is not None:
            scheduler = start_scheduler(home)
        time.sleep(_POLL)


def wait(
    store: Store,
    some: Sequence[Run] | None = None,
    on_change: Callable[[Run], None] = lambda run: None,
) -> list[Run]:
    """Wait for these runs and their retries, or for every run. Restarts the scheduler if need be.

    `on_change` is told of each new state, and of each new reason to wait.
    """
    watched = dict.fromkeys(run.id for run in some or [])
    told: dict[str, tuple[str, str | None]] = {}
    checked, seen = 0.0, None
    while True:
        if seen != (seen := store.changes()):
            if some is None:
                watched |= dict.fromkeys(run.id for run in runs.unfinished(store))
            current = {run.id: run for run in runs.with_retries(store, list(watched))}
            for run in current.values():
                if told.get(run.id) != (run.state, run.waiting):
                    told[run.id] = (run.state, run.waiting)
                    on_change(run)
            if all(run.state == "done" for run in current.values()):
                return list(current.values())
        if time.monotonic() - checked > _CHECK_EVERY:
            wake(store)
            checked = time.monotonic()
        time.sleep(_POLL * (1 + len(watched) // 4))


def start_scheduler(home: Home) -> "subprocess.Popen[bytes] | None":
    """Start one, unless the store has one. A message can be sent at once, and waits for it."""
    home.logs.mkdir(exist_ok=True)
    with (home.path / "scheduler.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return None
        address = home.path / "scheduler.sock"
        with sockets.listen(address) as server, (home.logs / "scheduler.log").open("ab") as log:
            address.chmod(0o600)
            # The child inherits the lock, and holds it for as long as it lives.
            scheduler = subprocess.Popen(
                [sys.executable, "-P", "-m", "runner.control.scheduler", str(server.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock.fileno(), server.fileno()],
                env=keys.without_keys(os.environ) | {"ASSAY_HOME": str(home.path)},
                cwd=home.path,
                start_new_session=True,
            )
    threading.Thread(target=scheduler.wait, daemon=True).start()
    return scheduler


def _deliver(home: Home, message: str) -> bool:
    try:
        with sockets.connect(home.path / "scheduler.sock") as scheduler:
            scheduler.settimeout(_PATIENCE)
            scheduler.sendall(message.encode() + b"\n")
            return scheduler.recv(2) == b"ok"
    except OSError:
        return False
