"""Taking a local environment to another machine, so that both use the very same packages."""

import platform
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from runner.sandbox import environments, local
from runner.sandbox.buildlog import BuildLog
from tasks.folder import Task


def platform_facts() -> dict[str, str]:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"python": python, "machine": platform.machine(), "libc": platform.libc_ver()[1]}


def fits(there: Mapping[str, str], any_python: bool = False) -> bool:
    """Whether packages that were installed on this machine will load on that one."""
    here = platform_facts()
    same_python = any_python or there["python"] == here["python"]
    return (
        same_python
        and there["machine"] == here["machine"]
        and _numbers(there["libc"]) >= _numbers(here["libc"])
    )


def is_here(cache: Path, task: Task) -> bool:
    return environments.is_whole(environments.folder_of(cache, local.define(task)))


def adopt(cache: Path, task: Task, venv: Path, pins: Sequence[str]) -> None:
    """Make the task's environment from the packages in `venv`, which came from elsewhere.

    If none came, only the versions are kept, for this machine's own build.
    """
    from runner.sandbox import venvs

    arrived = next(venv.glob("lib/*/site-packages"), None)
    if arrived is None:
        environments.keep_pins(environments.folder_of(cache, local.define(task)), pins)
        return

    def build(folder: Path) -> dict[str, object]:
        bare = task.config.environment.model_copy(update={"pip": [], "remove": []})
        facts = venvs.build(bare, folder, BuildLog(lambda _: None))
        packages = folder / "venv" / arrived.relative_to(venv)
        shutil.rmtree(packages)
        arrived.rename(packages)
        for program in (venv / "bin").iterdir():
            if not program.is_symlink() and not (folder / "venv/bin" / program.name).exists():
                program.rename(folder / "venv/bin" / program.name)
        return facts | {"pins": list(pins)}

    environments.cached(cache, local.define(task), build, lambda _: None, lambda _: True)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]
