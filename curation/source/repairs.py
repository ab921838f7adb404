"""The maintainer's repairs, as a patch on the pinned commit."""

import difflib
import filecmp
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from curation.source.checkout import files_in

# Only code goes into the patch line by line. A cut data file's lines would be its labels.
_CODE = {".py", ".pyx", ".sh", ".toml", ".yaml", ".yml", ".cfg", ".ini", ".r", ".c", ".cpp", ".cu"}
_MAX_CODE = 2**20


@dataclass(frozen=True)
class Repairs:
    patch: str
    patched: list[str]
    removed: list[str]
    other: list[str]
    """New or changed files that are not code."""

    @property
    def added_lines(self) -> int:
        lines = self.patch.split("\n")
        return sum(line[:1] == "+" and line[:4] != "+++ " and line != "+" for line in lines)


def find_repairs(pinned: Path, working: Path) -> Repairs:
    before, after = _names(pinned), _names(working)
    patch, patched, other = [], [], []
    for name in sorted(after):
        old, new = pinned / name, working / name
        if name in before and filecmp.cmp(old, new):
            continue
        if new.suffix.lower() not in _CODE or new.stat().st_size > _MAX_CODE:
            other.append(name)
            continue
        patched.append(name)
        lines, label = (_lines(old), f"a/{name}") if name in before else ([], "/dev/null")
        for line in difflib.unified_diff(lines, _lines(new), label, f"b/{name}"):
            patch.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return Repairs("".join(patch), patched, sorted(before - after), other)


def apply_repairs(repairs: Repairs, working: Path) -> bool:
    """False, with nothing changed, if the patch does not fit."""
    if repairs.patch:
        variables = {**os.environ, "GIT_CEILING_DIRECTORIES": str(working.parent)}
        command = ["git", "apply", "--whitespace=nowarn"]
        patch = os.fsencode(repairs.patch)
        done = subprocess.run(command, input=patch, cwd=working, env=variables, capture_output=True)
        if done.returncode != 0:
            return False
    for name in set(repairs.removed) & _names(working):
        (working / name).unlink()
    return True


def _names(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in files_in(folder) if not path.is_symlink()}


def _lines(file: Path) -> list[str]:
    with file.open("rb") as stream:
        return [os.fsdecode(line) for line in stream]
