"""What every sandbox offers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from tasks.folder import Task

Stream = Literal["stdout", "stderr"]
OnOutput = Callable[[Stream, bytes], None]
Breach = Literal["memory", "disk", "processes"]


@dataclass(frozen=True)
class Mount:
    """A file or folder of the host, shown at `target`."""

    source: Path
    target: str
    writable: bool = False


@dataclass(frozen=True)
class Limits:
    memory: int
    disk: int
    """Bytes in the writable mounts, the home and /tmp together."""
    processes: int
    cores: int | None = None


@dataclass(frozen=True)
class SandboxSpec:
    run: str
    """Labels what the sandbox creates, so that the leftovers of a dead run can be found."""
    environment: str
    """What `Backend.prepare` returned."""
    scratch: Path
    """A new folder for the private home and /tmp. Closing the sandbox removes it."""
    limits: Limits
    mounts: list[Mount] = field(default_factory=list)
    workdir: str = "/workspace/repo"
    variables: Mapping[str, str] = field(default_factory=dict)
    path: list[str] = field(default_factory=list)
    """Folders to put at the front of PATH, after the environment's own."""
    ports: Mapping[int, str] = field(default_factory=dict)
    """Loopback ports to relay, each to a Unix socket in a mounted folder (its path inside)."""
    gpus: list[str] = field(default_factory=list)
    """The UUIDs of the only devices that it may see."""
    network: bool = False
    """Only for building an environment. No stage of a run has it."""


@dataclass(frozen=True)
class Use:
    cpu_seconds: float
    memory: int


class Process(Protocol):
    def write(self, data: bytes) -> None:
        """Send to its standard input. Does nothing once it has ended, and never blocks."""

    def close_input(self) -> None: ...

    def wait(self, timeout: float | None = None) -> int | None:
        """Its exit status, once its output is delivered, or None if time ran out first.

        It ends when the command does, even if a background child keeps the output open.
        """

    def kill(self) -> None:
        """End it with its children."""


class Sandbox(Protocol):
    """Lives until closed. Any thread may use it, and commands may overlap."""

    @property
    def breach(self) -> Breach | None:
        """The limit that was passed. All its processes were then killed."""

    def start(
        self,
        command: str,
        on_output: OnOutput,
        *,
        variables: Mapping[str, str] | None = None,
        with_input: bool = False,
    ) -> Process:
        """Run `sh -c command`. Raises InfrastructureError if the sandbox itself has failed."""

    def use(self) -> Use: ...

    def shell_command(self) -> list[str]:
        """A command for this host that opens an interactive shell inside."""

    def close(self) -> None:
        """End every process. When this returns, nothing can still write to a mount."""


class Backend(Protocol):
    def problem(self) -> str | None:
        """Why this machine cannot use it, with the mend. None if it can."""

    def prepare(self, task: Task, log: Callable[[str], None]) -> str:
        """Build the task's environment, or find it in the cache.

        Raises BadInput if the task is at fault, else InfrastructureError.
        """

    def open(self, spec: SandboxSpec) -> Sandbox: ...

    def clean_up(self, run: str) -> None:
        """Remove whatever a dead worker of this run left."""
