"""One thread for each host: it launches that host's runs, and copies their journals into SQLite.

A host that hangs therefore holds up no other.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence

from audit.events import Entry, Finished
from runner import journal
from runner.control import launchers
from runner.control.keyring import Keyring
from runner.control.launchers import HostUnreachable
from runner.home import Home
from runner.host.capacity import Capacity
from runner.store import Store, events, hosts, runs
from runner.store.hosts import Host
from runner.store.run import Run
from runner.worker.endings import stop_time
from runner.worker.folder import RunFolder
from tasks.errors import BadInput

MAX_LAUNCHES = 8
_MEASURE_EVERY = 5.0
_LONGEST_PAUSE = 20.0
_BYTES_AT_ONCE = 2**20

log = logging.getLogger(__name__)


class Watcher(threading.Thread):
    def __init__(self, host: Host, home: Home, keyring: Keyring, changed: Callable[[], None]):
        super().__init__(daemon=True)
        self.host = host
        self.capacity: Capacity | None = None
        """None while the host does not answer."""
        self.wake = threading.Event()
        self.retired = False
        self._home, self._keyring, self._changed = home, keyring, changed
        self._launcher = launchers.for_host(host, home, self.wake.set)
        self._measured = 0.0
        self._launched: dict[str, float] = {}
        self._failures: dict[str, str] = {}
        self._stops: dict[str, int | None] = {}

    def run(self) -> None:
        pause = 0.0
        with Store(self._home) as store:
            while not self.retired:
                self.wake.wait(pause)
                self.wake.clear()
                try:
                    self._look(store)
                    pause = self._launcher.interval
                except Exception as error:
                    pause = min(max(2 * pause, 1.0), _LONGEST_PAUSE)
                    self._note_problem(store, error)

    def _look(self, store: Store) -> None:
        if self.capacity is None or time.monotonic() - self._measured > _MEASURE_EVERY:
            self._measure(store)
        live = runs.unfinished(store, "working", "predicting")
        live = [run for run in live if run.host == self.host.name]
        # Asked before the journals are read, so that a dead worker's last words are never missed.
        alive = self._launcher.sync(live) if live else {}
        for run in self._copy_journals(store, live):
            if finished := events.latest(store, run, Finished):
                self._hand_over(store, run, finished.ending.owner, finished.ending.reason)
            elif run.id in alive:
                self._pass_on_stop(run)
                if alive[run.id] != run.waiting:
                    runs.update(store, run, waiting=alive[run.id])
            else:
                self._launch(store, run)

    def _measure(self, store: Store) -> None:
        self.capacity, self._measured = self._launcher.capacity(), time.monotonic()
        reported = self.capacity.model_dump(mode="json")
        hosts.update(store, self.host.name, capacity=reported, seen_at=time.time(), problem=None)
        self._changed()

    def _note_problem(self, store: Store, error: Exception) -> None:
        self.capacity = None
        if not isinstance(error, HostUnreachable):
            log.exception("watching %s", self.host.name)
        try:
            hosts.update(store, self.host.name, problem=str(error))
        except Exception:
            log.exception("recording a problem of %s", self.host.name)
        self._changed()

    def _copy_journals(self, store: Store, live: Sequence[Run]) -> list[Run]:
        """Returns the runs whose journals have been read to the end."""
        news, caught_up = [], []
        for run in live:
            position = journal.Position(run.journal_offset, run.journal_hash)
            try:
                entries, more = self._read(run, position)
            except journal.AlteredJournal as error:
                self._abandon(store, run, str(error))
                continue
            if entries:
                news.append((run, entries, position))
            if more:
                self.wake.set()
            else:
                caught_up.append(run)
        if news:
            with store.transaction():
                for run, entries, position in news:
                    events.append(store, run, entries, position.offset, position.hash)
        return caught_up

    def _read(self, run: Run, position: journal.Position) -> tuple[list[Entry], bool]:
        entries = []
        for entry in journal.read(self._folder(run).journal, position):
            entries.append(entry)
            if position.offset - run.journal_offset > _BYTES_AT_ONCE:
                return entries, True
        return entries, False

    def _launch(self, store: Store, run: Run) -> None:
        """A worker that finds a journal goes on from it, so this is also how a run recovers."""
        if run.launches >= MAX_LAUNCHES:
            reason = f"its worker failed {run.launches} times: {self._last_words(run)}"
            self._hand_over(store, run, "infrastructure", reason)
            return
        needs_keys = run.model and run.started_at is None and not run.stop_requested
        waiting = self._keyring.missing(run) if needs_keys else None
        if waiting != run.waiting:
            runs.update(store, run, waiting=waiting)
        pause = 0 if run.launches < 3 else 2 ** (run.launches - 3)
        if waiting or time.monotonic() < self._launched.get(run.id, -pause) + pause:
            return
        try:
            self._launcher.launch(run, self._keyring.of(run) if run.model else {})
        except HostUnreachable:
            raise
        except Exception as error:
            log.exception("launching %s", run.id)
            self._failures[run.id] = str(error)
            if isinstance(error, BadInput):
                self._hand_over(store, run, "infrastructure", str(error))
                return
        self._launched[run.id] = time.monotonic()
        runs.update(store, run, launches=run.launches + 1)

    def _pass_on_stop(self, run: Run) -> None:
        asked = stop_time(self._folder(run)) if run.stop_requested else None
        if asked != self._stops.get(run.id):
            self._launcher.stop(run)
            self._stops[run.id] = asked

    def _abandon(self, store: Store, run: Run, reason: str) -> None:
        """End a run whose journal cannot be trusted, once its worker has gone."""
        if self._launcher.sync([run]):
            self._folder(run).stop.touch()
            self._launcher.stop(run)
        else:
            self._hand_over(store, run, "infrastructure", reason)

    def _hand_over(self, store: Store, run: Run, owner: str, reason: str) -> None:
        self._launcher.collect(run)
        runs.update(store, run, state="scoring", owner=owner, reason=reason, waiting=None)
        self._measured = 0.0 if run.gpus else self._measured
        self._changed()

    def _last_words(self, run: Run) -> str:
        file = self._folder(run).log
        text = file.read_bytes()[-2000:].decode(errors="replace") if file.exists() else ""
        last = text.strip().rpartition("\n")[2]
        return self._failures.get(run.id) or last or "it was killed"

    def _folder(self, run: Run) -> RunFolder:
        return RunFolder(self._home.run(run.id))
