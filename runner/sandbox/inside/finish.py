"""The last step in building an environment: delete the given globs, and list the packages."""

from __future__ import annotations

import glob
import json
import os
import shutil
import sys

REPORT = "assay-environment: "


def pins(folders: list[str]) -> list[str]:
    """From the names of the metadata folders, which are NAME-VERSION."""
    names = [os.path.splitext(name) for folder in folders for name in os.listdir(folder)]
    parts = [stem.split("-") for stem, kind in names if kind in (".dist-info", ".egg-info")]
    # Where two folders have a package, the first is the one that is imported.
    versions = {p[0].lower().replace("_", "-"): p[1] for p in reversed(parts) if len(p) > 1}
    return sorted(f"{name}=={version}" for name, version in versions.items())


def matches(folders: list[str], pattern: str) -> list[str]:
    """Only paths that really lie in one of the folders, whatever links a package made."""
    found = []
    for folder in map(os.path.realpath, folders):
        for path in glob.glob(os.path.join(glob.escape(folder), pattern), recursive=True):
            path = path.rstrip("/")
            if (os.path.realpath(os.path.dirname(path)) + "/").startswith(folder + "/"):
                found.append(path)
    return found


def remove(folders: list[str], pattern: str) -> bool:
    """Whether anything matched. A module's bytecode goes with it, for it holds the same data."""
    found = matches(folders, pattern)
    for path in found:
        parent, name = os.path.split(path)
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        elif os.path.lexists(path):
            os.unlink(path)
        if name.endswith(".py"):
            for compiled in matches([parent], f"__pycache__/{glob.escape(name[:-3])}.*.pyc"):
                os.unlink(compiled)
    return bool(found)


def main() -> None:
    folders = [path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
    report = {
        "executable": sys.executable,
        "python": ".".join(map(str, sys.version_info[:3])),
        "pins": pins(folders),
        "unmatched": [pattern for pattern in sys.argv[1:] if not remove(folders, pattern)],
    }
    print(REPORT + json.dumps(report))


if __name__ == "__main__":
    main()
