"""Finds the Python that a task asks for."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import uv

from runner.sandbox import installer
from runner.sandbox.buildlog import BuildLog
from tasks.errors import BadInput, InfrastructureError

_DESCRIBE = "import platform, sys; print(platform.python_version()); print(sys.base_prefix)"


@dataclass(frozen=True)
class Interpreter:
    prefix: Path
    version: str

    @property
    def executable(self) -> Path:
        return self.prefix / "bin" / ("python" + ".".join(self.version.split(".")[:2]))

    def matches(self, wanted: str) -> bool:
        return f"{self.version}.".startswith(f"{wanted}.")


def current() -> Interpreter:
    return Interpreter(Path(sys.base_prefix).resolve(), ".".join(map(str, sys.version_info[:3])))


def find(wanted: str | None, folder: Path, log: BuildLog) -> Interpreter:
    """One that is installed, or else one that is downloaded into `folder`."""
    if wanted is None or current().matches(wanted):
        return current()
    if not re.fullmatch(r"3\.\d+(\.\d+)?", wanted):
        raise BadInput(
            f'environment.python is {wanted!r}. Give a version of Python 3, such as "3.8", '
            "or use environment.image."
        )
    settings = {**os.environ, **installer.variables()}
    found = _first(_installed(wanted, settings), wanted)
    if not found:
        log.say(f"Downloading Python {wanted}")
        download = [uv.find_uv_bin(), "python", "install", "--no-bin", "--install-dir", folder]
        log.run([*download, wanted], settings)
        found = _first(sorted(folder.glob("*/bin/python3")), wanted)
    if not found and (micromamba := shutil.which("micromamba")):
        create = [micromamba, "create", "-qy", "--override-channels", "-c", "conda-forge"]
        log.run([*create, "-p", folder / "conda", f"python={wanted}"], settings)
        found = _first([folder / "conda/bin/python3"], wanted)
    if not found:
        raise InfrastructureError(
            f"Python {wanted} is not installed and could not be downloaded. Install it with "
            f"`uv python install {wanted}` or pyenv, put micromamba on PATH, "
            "or change environment.python."
        )
    return found


def _installed(wanted: str, settings: dict[str, str]) -> list[Path]:
    command = [uv.find_uv_bin(), "python", "find", "--system", "--no-project", wanted]
    answer = subprocess.run(command, env=settings, cwd="/", capture_output=True, text=True)
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    candidates = [answer.stdout.strip(), shutil.which(f"python{wanted}")]
    in_pyenv = sorted(pyenv.glob(f"versions/{wanted}*/bin/python3"), reverse=True)
    return [Path(path) for path in candidates if path] + in_pyenv


def _first(candidates: list[Path], wanted: str) -> Interpreter | None:
    for path in filter(Path.exists, candidates):
        answer = subprocess.run([path, "-I", "-c", _DESCRIBE], capture_output=True, text=True)
        if answer.returncode == 0:
            version, prefix = answer.stdout.splitlines()[-2:]
            found = Interpreter(Path(prefix).resolve(), version)
            if found.matches(wanted):
                return found
    return None
