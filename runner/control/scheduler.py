"""The scheduler: one for each store. It starts on demand, and leaves when nothing is unfinished."""

import importlib
import json
import logging
import math
import os
import select
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from runner.collector import collect_seldom
from runner.control import placing
from runner.control.keyring import Keyring
from runner.control.watching import Watcher
from runner.home import Home
from runner.store import Store, hosts, runs
from runner.store.run import Run
from tasks.kinds import KINDS

_LINGER = 2.0
_TICK = 1.0
_AFTER_FAILURE = 5.0
_AUDIT_LIVE_EVERY = 5.0
_ALERT_EVERY = 2.0

log = logging.getLogger(__name__)


class _Chore:
    """Work that is done again and again. One that takes long rests long, and starves nothing."""

    def __init__(
        self, job: Callable[[Store], None], every: float, clock: Callable[[], float]
    ) -> None:
        self._job, self._every, self._clock = job, every, clock
        self._due = time.monotonic() + every

    def is_due(self) -> bool:
        """Once it says yes, it says no until `run` has ended."""
        if time.monotonic() < self._due:
            return False
        self._due = math.inf
        return True

    def run(self, store: Store) -> None:
        began = self._clock()
        try:
            self._job(store)
        finally:
            self._due = time.monotonic() + self._every + 10 * (self._clock() - began)


def _audit_live(store: Store) -> None:
    """In a process of its own: as a thread, it would hold up the copying of journals."""
    if any(run.role == "agent" and run.step_count for run in runs.unfinished(store, "working")):
        subprocess.run([sys.executable, "-P", "-m", "runner.control.live_audit"], check=True)


def _alert(store: Store) -> None:
    from runner.control import alerts

    alerts.notify(store)


def _load_finishing() -> None:
    """Done while the first worker starts, so that its verdict does not wait for these imports."""
    for module in ("runner.control.finishing", "tasks.measuring"):
        importlib.import_module(module)


class Scheduler:
    def __init__(self, store: Store) -> None:
        self._store, self._home = store, store.home
        self._keyring = Keyring()
        self._watchers: dict[str, Watcher] = {}
        self._bell = os.eventfd(0)
        self._pool = ThreadPoolExecutor(4)
        self._finishing: dict[str, Future[None]] = {}
        self._loading: Future[None] | None = None
        self._failures: dict[str, str] = {}
        self._chores = [
            _Chore(_audit_live, _AUDIT_LIVE_EVERY, time.monotonic),
            _Chore(_alert, _ALERT_EVERY, time.thread_time),
        ]

    def serve(self, server: socket.socket) -> None:
        """A command is answered before the queue is read, so no answered command is missed."""
        busy_at = time.monotonic()
        while self._home.database.exists():
            ready, _, _ = select.select([server.fileno(), self._bell], [], [], _TICK)
            if self._bell in ready:
                os.eventfd_read(self._bell)
            try:
                if server.fileno() in ready:
                    self._answer(server)
                if runs.count_unfinished(self._store):
                    busy_at = time.monotonic()
                    self._step()
                elif time.monotonic() - busy_at > _LINGER:
                    return
            except Exception:
                log.exception("scheduling")
                time.sleep(_TICK)

    def _ring(self) -> None:
        os.eventfd_write(self._bell, 1)

    def _answer(self, server: socket.socket) -> None:
        client, _ = server.accept()
        with suppress(OSError, ValueError), client, client.makefile("rb") as lines:
            client.settimeout(5)
            message = json.loads(lines.readline())
            if message["keys"]:
                unfinished = runs.unfinished(self._store)
                self._keyring.receive(message["keys"], set(message["runs"]), unfinished)
            client.sendall(b"ok")

    def _step(self) -> None:
        self._watch_hosts()
        capacities = {name: w.capacity for name, w in self._watchers.items() if w.capacity}
        for name in placing.place(self._store, capacities, self._held_back):
            self._watchers[name].wake.set()
            self._loading = self._loading or self._pool.submit(_load_finishing)
        # Dropped before the store is read, so that a run is never seen in a state it has left.
        self._finishing = {key: job for key, job in self._finishing.items() if not job.done()}
        for run in runs.unfinished(self._store, "scoring", "auditing"):
            self._start_finishing(run)
        for chore in self._chores:
            if chore.is_due():
                self._submit(chore.run)

    def _held_back(self, run: Run) -> str | None:
        return self._keyring.missing(run) if run.model else None

    def _watch_hosts(self) -> None:
        known = {host.name: host for host in hosts.every(self._store)}
        for name, watcher in list(self._watchers.items()):
            if name not in known or known[name].options != watcher.host.options:
                watcher.retired = True
            if not watcher.is_alive():
                del self._watchers[name]
        for name in (hosts.in_demand(self._store) & known.keys()) - self._watchers.keys():
            self._watchers[name] = Watcher(known[name], self._home, self._keyring, self._ring)
            self._watchers[name].start()

    def _start_finishing(self, run: Run) -> None:
        if run.id in self._finishing:
            return
        asks_judge = run.state == "auditing" or KINDS[run.kind].needs_judge
        waiting = self._keyring.missing(run) if asks_judge and run.judge else None
        if run.stop_requested:
            waiting = None
        if (shown := waiting or self._failures.get(run.id)) != run.waiting:
            runs.update(self._store, run, waiting=shown)
        if waiting is None:
            self._finishing[run.id] = self._submit(lambda store: self._finish(store, run))

    def _finish(self, store: Store, run: Run) -> None:
        try:
            self._next_stage(store, run)
        except Exception as error:
            self._failures[run.id] = (
                f"waits: its {run.state} failed ({error!r:.200}), and is tried again. "
                f"See {self._home.logs / 'scheduler.log'}"
            )
            raise
        self._failures.pop(run.id, None)

    def _next_stage(self, store: Store, run: Run) -> None:
        from runner.control import finishing

        if run.state == "scoring":
            finishing.score_run(store, run, self._keyring.of(run))
        else:
            finishing.conclude(store, run, self._keyring)

    def _submit(self, job: Callable[[Store], None]) -> Future[None]:
        def guarded() -> None:
            try:
                with Store(self._home) as store:
                    job(store)
            except Exception:
                log.exception("in the background")
                time.sleep(_AFTER_FAILURE)

        future = self._pool.submit(guarded)
        future.add_done_callback(lambda _: self._ring())
        return future


def main() -> None:
    """As `client.start_scheduler` starts it: with the store's lock, and a socket that listens."""
    collect_seldom()
    logging.basicConfig(format="%(asctime)s %(message)s")
    with Store(Home.find()) as store, socket.socket(fileno=int(sys.argv[1])) as server:
        Scheduler(store).serve(server)
        (store.home.path / "scheduler.sock").unlink(missing_ok=True)
    # At once, with the lock still held, so that no thread outlives it.
    os._exit(0)


if __name__ == "__main__":
    main()
