"""Runs on this machine. The worker writes straight into the store's folder for the run."""

from collections.abc import Callable, Mapping, Sequence

from pydantic import BaseModel, Field

from runner import sandbox
from runner.files import remove_tree, write_atomically
from runner.home import Home
from runner.host.capacity import Capacity, measure
from runner.settings import read_table
from runner.store.hosts import Host
from runner.store.run import Run
from runner.worker import process
from runner.worker.folder import RunFolder
from runner.worker.spec import Job, RunSpec


class Settings(BaseModel, extra="forbid"):
    slots: int | None = Field(default=None, ge=1)


class Launcher:
    interval = 0.1

    def __init__(self, host: Host, home: Home, wake: Callable[[], None]) -> None:
        self._home, self._wake = home, wake

    def capacity(self) -> Capacity:
        return measure(self._home.path, read_table(self._home.settings, "local", Settings).slots)

    def launch(self, run: Run, keys: Mapping[str, str]) -> None:
        folder = self._folder(run)
        folder.path.mkdir(parents=True, exist_ok=True)
        write_atomically(folder.job, job_here(self._home, run).model_dump_json())
        process.spawn(folder, keys, self._wake)

    def sync(self, runs: Sequence[Run]) -> dict[str, str | None]:
        return {run.id: None for run in runs if process.is_alive(self._folder(run))}

    def stop(self, run: Run) -> None:
        """The worker already watches that very file."""

    def shell(self, run: Run, who: str) -> list[str]:
        return process.open_shell(self._folder(run), who)

    def collect(self, run: Run) -> None:
        scratch = self._folder(run).scratch
        if scratch.exists():
            job = job_here(self._home, run)
            sandbox.backend(job.spec.sandbox, job.environments).clean_up(job.label)
            remove_tree(scratch)

    def _folder(self, run: Run) -> RunFolder:
        return RunFolder(self._home.run(run.id))


def job_here(home: Home, run: Run) -> Job:
    return Job(
        run=run.id,
        spec=RunSpec.model_validate(run.spec),
        task=home.task(str(run.task_hash)),
        environments=home.environments,
        gpus=run.gpus,
    )
