"""What the scheduler can ask of a host. It keeps no state but its files, so it may die at any time.

A host's folder is laid out like ASSAY_HOME. Runs are named by their labels, so several stores can
share it.
"""

import base64
import os
import platform
from pathlib import Path
from typing import IO, Any

from runner import sandbox
from runner.files import remove_tree, write_atomically
from runner.home import Home
from runner.host import checks, parcels
from runner.host.options import HostOptions
from runner.host.slurm import Slurm
from runner.host.starters import Direct, Starter
from runner.sandbox import environments, travel
from runner.worker.folder import RunFolder
from runner.worker.spec import Job, RunSpec
from tasks.errors import BadInput
from tasks.folder import load_task

_JOURNAL_AT_ONCE = 2**20


class Service:
    def __init__(self, home: Home, options: HostOptions) -> None:
        self._home = home
        self._starter: Starter = (Slurm if options.cluster else Direct)(home, options)

    def capacity(self) -> dict[str, Any]:
        return self._starter.capacity().model_dump(mode="json")

    def machine(self) -> dict[str, str]:
        return {"name": platform.node(), **travel.platform_facts()}

    def has(self, path: str) -> bool:
        return (self._home.path / path).exists()

    def put(self, path: str, stream: IO[bytes]) -> None:
        """The folder appears whole or not at all, and one that is there already stays."""
        target = self._home.path / path
        with parcels.unpacked(stream, target.parent) as arrived:
            if not target.exists():
                arrived.rename(target)

    def has_environment(self, task: str) -> bool:
        return travel.is_here(self._home.environments, load_task(self._home.task(task)))

    def put_environment(self, task: str, pins: list[str], stream: IO[bytes]) -> None:
        with parcels.unpacked(stream, self._home.environments) as venv:
            travel.adopt(self._home.environments, load_task(self._home.task(task)), venv, pins)

    def launch(
        self, run: str, spec: dict[str, Any], task: str, gpus: list[str], keys: dict[str, str]
    ) -> None:
        job = Job(
            run=run,
            spec=RunSpec.model_validate(spec),
            task=self._home.task(task),
            environments=self._home.environments,
            gpus=gpus,
        )
        folder = self._folder(job.label)
        if not folder.job.exists():
            write_atomically(folder.job, job.model_dump_json())
        self._starter.start(folder, keys)

    def sync(self, offsets: dict[str, int]) -> dict[str, Any]:
        """Who is alive is asked first, so the lines of a run that is not are its last."""
        alive = self._starter.alive([self._folder(label) for label in offsets])
        lines, unsent = {}, []
        for label, offset in offsets.items():
            news, more = _whole_lines(self._folder(label).journal, offset)
            lines[label] = base64.b64encode(news).decode()
            unsent += [label] * more
        return {"alive": dict.fromkeys(unsent) | alive, "lines": lines, "more": bool(unsent)}

    def stop(self, label: str, ending: str) -> None:
        folder = self._folder(label)
        if folder.path.exists():
            write_atomically(folder.stop, ending)
            self._starter.stopping(folder)

    def shell(self, label: str, who: str) -> list[str]:
        """It runs in a new login, which does not know where the worker's code lies."""
        code = f"PYTHONPATH={os.environ.get('PYTHONPATH', '')}"
        return ["env", code, *self._starter.shell(self._folder(label), who)]

    def fetch(self, label: str, stream: IO[bytes]) -> None:
        folder = self._folder(label)
        staying = (folder.scratch, folder.journal, folder.given, folder.lock, folder.stop)
        parcels.pack(stream, folder.path, without=[path.name for path in staying])

    def remove(self, label: str) -> None:
        folder = self._folder(label)
        if folder.scratch.exists() and folder.job.exists():
            job = Job.model_validate_json(folder.job.read_bytes())
            sandbox.backend(job.spec.sandbox, job.environments).clean_up(label)
        remove_tree(folder.path)

    def clean(self) -> None:
        if any(self._home.path.glob("runs/[!.]*")):
            raise BadInput("Runs are still there. Try again when they have been collected.")
        for folder in self._home.environments.glob("*/"):
            if environments.is_whole(folder):
                sandbox.forget(folder)
        for name in ("tasks", "runs", "cache"):
            remove_tree(self._home.path / name)

    def sandbox_problem(self, name: str) -> str | None:
        return checks.sandbox_problem(self._home, name)

    def check_cluster(self) -> None:
        if isinstance(self._starter, Slurm):
            self._starter.check()

    def leave_probe(self) -> int:
        return checks.leave_probe()

    def end_probe(self, pid: int) -> bool:
        return checks.end_probe(pid)

    def _folder(self, label: str) -> RunFolder:
        return RunFolder(self._home.run(label))


def _whole_lines(file: Path, offset: int) -> tuple[bytes, bool]:
    """They are made durable first, so a reboot here never leaves the store ahead of the host."""
    if not file.exists():
        return b"", False
    with file.open("rb") as journal:
        journal.seek(offset)
        data = journal.read(_JOURNAL_AT_ONCE) + journal.readline()
        if data:
            os.fsync(journal.fileno())
    return data[: data.rfind(b"\n") + 1], len(data) >= _JOURNAL_AT_ONCE and data.endswith(b"\n")
