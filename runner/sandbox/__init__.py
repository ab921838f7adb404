"""Isolation for the code of agents and tasks."""

from pathlib import Path
from typing import TYPE_CHECKING

from tasks.errors import BadInput

if TYPE_CHECKING:
    from runner.sandbox.base import Backend

NAMES = ("local", "docker")


def backend(name: str, environments: Path) -> "Backend":
    """The backend `name`, which caches the environments of tasks in the folder `environments`."""
    if name == "local":
        from runner.sandbox.local import LocalBackend

        return LocalBackend(environments)
    if name == "docker":
        from runner.sandbox.in_docker import DockerBackend

        return DockerBackend(environments)
    raise BadInput(f"There is no sandbox called {name!r}. Choose {' or '.join(NAMES)}.")


def working(environments: Path) -> list[str]:
    """The names of the backends that this machine can use. Each is tried, which may be slow."""
    return [name for name in NAMES if backend(name, environments).problem() is None]


def forget(environment: Path) -> None:
    """Free a cached environment and its Docker image. No run may be using it.

    Its pins stay, so that the next build installs the same versions.
    """
    from runner.sandbox import environments

    with environments.locked(environment, lambda _: None):
        if image := environments.image(environment):
            from runner.sandbox.in_docker import DockerBackend

            DockerBackend(environment.parent).remove_image(image)
        environments.empty(environment)
