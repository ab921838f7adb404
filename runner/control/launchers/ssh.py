"""Runs on another machine. The worker lives there on its own, and its journal is mirrored here."""

import base64
import logging
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO

from runner import sandbox
from runner.control.launchers import HostUnreachable
from runner.control.remote import access
from runner.control.remote.link import Link
from runner.files import remove_tree, sync_paths
from runner.home import Home
from runner.host import parcels
from runner.host.capacity import Capacity
from runner.host.options import HostOptions
from runner.sandbox import environments, travel
from runner.store.hosts import Host
from runner.store.run import Run
from runner.worker.agents.outside.packages import PACKAGES
from runner.worker.folder import RunFolder
from tasks.errors import AssayError
from tasks.folder import load_task

log = logging.getLogger(__name__)


class Launcher:
    interval = 0.4

    def __init__(self, host: Host, home: Home, wake: Callable[[], None]) -> None:
        self._home, self._wake = home, wake
        self._options = HostOptions.model_validate(host.options)
        self._link = Link(self._options)

    def capacity(self) -> Capacity:
        return Capacity.model_validate(self._link.ask("capacity"))

    def launch(self, run: Run, keys: Mapping[str, str]) -> None:
        task = self._home.task(str(run.task_hash))
        self._send(task, f"tasks/{run.task_hash}", without=["test/labels"])
        if run.sandbox == "local":
            self._send_environment(run)
        if package := PACKAGES.get(run.spec["agent"]):
            program = package.folder(self._home.cache)
            if program.exists():
                self._send(program, str(program.relative_to(self._home.path)))
        self._send(self._folder(run).path, f"runs/{_label(run)}")
        if run.stop_requested and run.state == "working":
            self.stop(run)
        job = {"run": run.id, "spec": run.spec, "task": run.task_hash, "gpus": run.gpus}
        self._link.ask("launch", **job, keys={} if self._options.cluster else dict(keys))

    def sync(self, runs: Sequence[Run]) -> dict[str, str | None]:
        by_label = {_label(run): run for run in runs}
        offsets = {label: _size(self._folder(run).journal) for label, run in by_label.items()}
        answer = self._link.ask("sync", offsets=offsets)
        for label, run in by_label.items():
            if news := base64.b64decode(answer["lines"][label]):
                self._folder(run).path.mkdir(parents=True, exist_ok=True)
                with self._folder(run).journal.open("ab") as mirror:
                    mirror.write(news)
        if answer["more"]:
            self._wake()
        return {by_label[label].id: waits for label, waits in answer["alive"].items()}

    def stop(self, run: Run) -> None:
        self._link.ask("stop", label=_label(run), ending=self._folder(run).stop.read_text())

    def shell(self, run: Run, who: str) -> list[str]:
        with self._link:
            inside = self._link.ask("shell", label=_label(run), who=who)
        return access.command_line(self._options, shlex.join(inside), terminal=True)

    def collect(self, run: Run) -> None:
        """The host's copy goes only once this one is whole and on disk."""
        folder = self._folder(run)

        def keep(stream: IO[bytes]) -> None:
            with parcels.unpacked(stream, folder.path) as arrived:
                for kept in (folder.snapshots, folder.output, folder.log, folder.job):
                    if (arrived / kept.name).exists() and not (arrived / kept.name).is_symlink():
                        remove_tree(kept)
                        (arrived / kept.name).rename(kept)

        if self._link.ask("has", path=f"runs/{_label(run)}"):
            self._link.ask("fetch", None, keep, label=_label(run))
            sync_paths(filter(Path.exists, [folder.journal, folder.path]))
            self._link.ask("remove", label=_label(run))

    def _send(self, folder: Path, path: str, without: Sequence[str] = ()) -> None:
        if not self._link.ask("has", path=path):
            self._link.ask("put", lambda stream: parcels.pack(stream, folder, without), path=path)

    def _send_environment(self, run: Run) -> None:
        """It is built here, so every host gets the same packages, and needs no package index."""
        task = load_task(self._home.task(str(run.task_hash)))
        wanted = task.config.environment
        if not wanted.pip or self._link.ask("has_environment", task=run.task_hash):
            return
        try:
            built = sandbox.backend("local", self._home.environments).prepare(task, log.debug)
            fits = travel.fits(self._link.ask("machine"), any_python=wanted.python is not None)
            self._link.ask(
                "put_environment",
                lambda stream: parcels.pack(stream, Path(built, "venv"), [] if fits else ["lib"]),
                task=run.task_hash,
                pins=environments.pins(built),
            )
        except HostUnreachable:
            raise
        except AssayError as error:
            log.warning("%s builds its environment on the host: %s", run.id, error)

    def _folder(self, run: Run) -> RunFolder:
        return RunFolder(self._home.run(run.id))


def _label(run: Run) -> str:
    return f"{run.id}-{run.spec['token']}"


def _size(file: Path) -> int:
    """A line that a crash cut short is simply completed by the bytes that follow."""
    return file.stat().st_size if file.exists() else 0
