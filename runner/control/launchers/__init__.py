"""The ways to start a worker. The kind of a host names a module here, with a class `Launcher`."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from runner.home import Home
from runner.host.capacity import Capacity
from runner.store.hosts import Host
from runner.store.run import Run
from tasks.errors import InfrastructureError


class HostUnreachable(InfrastructureError):
    """The host did not answer. Its runs may well be alive, so nothing is concluded."""


class Launcher(Protocol):
    """One thread uses it. Any method may raise HostUnreachable, and may be called again."""

    interval: float
    """Seconds between calls of `sync`."""

    def capacity(self) -> Capacity: ...

    def launch(self, run: Run, keys: Mapping[str, str]) -> None:
        """Start a worker on the run's folder, unless the run has one."""

    def sync(self, runs: Sequence[Run]) -> dict[str, str | None]:
        """By id, the runs that have a worker or one on its way, each with what it waits for.

        Afterwards the store's copy of each journal has all that a dead worker wrote.
        """

    def stop(self, run: Run) -> None:
        """Pass on the `stop` file from the store's copy of the run's folder."""

    def shell(self, run: Run, who: str) -> list[str]:
        """Tell the worker who is coming. Returns the command that opens a shell for them."""

    def collect(self, run: Run) -> None:
        """Bring an ended run's snapshots and output into the store, and leave nothing behind."""


def for_host(host: Host, home: Home, wake: Callable[[], None]) -> Launcher:
    """The launcher may call `wake` when it knows that `sync` has news."""
    launcher: Launcher = importlib.import_module(f"{__name__}.{host.kind}").Launcher(
        host, home, wake
    )
    return launcher
