"""How workers start on a host: as processes of its own, or as the jobs of a cluster."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Protocol

from runner import sandbox
from runner.home import Home
from runner.host.capacity import Capacity, measure
from runner.host.options import HostOptions
from runner.worker import process
from runner.worker.folder import RunFolder


class Starter(Protocol):
    def capacity(self) -> Capacity: ...

    def start(self, folder: RunFolder, keys: Mapping[str, str]) -> None:
        """Unless the run has a worker already."""

    def alive(self, folders: Sequence[RunFolder]) -> dict[str, str | None]:
        """By folder name, the runs that have a worker, each with what it waits for."""

    def stopping(self, folder: RunFolder) -> None:
        """The run's `stop` file has been written."""

    def shell(self, folder: RunFolder, who: str) -> list[str]: ...


class Direct:
    def __init__(self, home: Home, options: HostOptions) -> None:
        self._home, self._options = home, options

    @cached_property
    def _sandboxes(self) -> list[str]:
        return sandbox.working(self._home.environments)

    def capacity(self) -> Capacity:
        capacity = measure(self._home.path, self._options.slots)
        capacity.sandboxes = self._sandboxes
        return capacity

    def start(self, folder: RunFolder, keys: Mapping[str, str]) -> None:
        process.spawn(folder, keys)

    def alive(self, folders: Sequence[RunFolder]) -> dict[str, str | None]:
        return {folder.path.name: None for folder in folders if process.is_alive(folder)}

    def stopping(self, folder: RunFolder) -> None:
        """The worker watches for that file."""

    def shell(self, folder: RunFolder, who: str) -> list[str]:
        return process.open_shell(folder, who)
