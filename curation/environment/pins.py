"""Turns loose requirements into exact versions."""

import os
import re
import subprocess
import sys

import uv
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from runner.sandbox import installer
from tasks.errors import BadInput


def name_of(line: str) -> str:
    try:
        return canonicalize_name(Requirement(line).name)
    except InvalidRequirement:
        raise BadInput(f"{line!r} is not a requirement. Write it like numpy or numpy<2.") from None


def resolve(wanted: list[str], python: str | None) -> list[str] | None:
    """Pins found without installing, so that one build does. None where that needs a build."""
    if not wanted or any("@" in line for line in wanted):
        return None
    variables = {**os.environ, **installer.variables()}
    command = [uv.find_uv_bin(), "pip", "compile", "-", "--quiet", "--no-build", "--no-header"]
    command += ["--no-annotate", "--python", sys.executable, *installer.uv_options(variables)]
    command += ["--python-version", python] if python else []
    done = subprocess.run(
        command, input="\n".join(wanted), env=variables, cwd="/", capture_output=True, text=True
    )
    return portable(done.stdout.split(), wanted) if done.returncode == 0 else None


def portable(installed: list[str], wanted: list[str]) -> list[str]:
    """Without the mark of one build, as in `+cpu`. A package from an address keeps that."""
    pins = {name_of(pin): re.sub(r"\+.*", "", pin) for pin in installed}
    pins |= {name_of(line): line for line in wanted if "@" in line}
    return [pin for name, pin in sorted(pins.items()) if name not in ("pip", "wheel")]
