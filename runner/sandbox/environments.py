"""The cache of task environments. Each is a folder, named by a hash of what defines it."""

import fcntl
import hashlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from runner.files import remove_tree
from runner.sandbox.base import Mount
from tasks.errors import BadInput, InfrastructureError
from tasks.schema import Environment

Log = Callable[[str], None]
_RECORD = "environment.json"
"""Written last, so a folder without it is the remains of a build that failed."""
_PINS = "pins.txt"
_FORMAT = 1
REQUIREMENTS = "/opt/assay/requirements.txt"


def define(wanted: Environment) -> dict[str, object]:
    """What both backends' environments depend on."""
    for pattern in wanted.remove:
        if not Path(pattern).parts or pattern.startswith("/") or ".." in Path(pattern).parts:
            raise BadInput(
                f"environment.remove: {pattern!r} is not a glob under site-packages. "
                'Write it like "sklearn/datasets/data/*".'
            )
    return {"python": wanted.python, "pip": sorted(wanted.pip), "remove": sorted(wanted.remove)}


def matches_nothing(pattern: str) -> BadInput:
    return BadInput(
        f"environment.remove: {pattern!r} matches nothing under site-packages. "
        "Correct it, or take it out."
    )


def folder_of(environments: Path, definition: object) -> Path:
    digest = hashlib.sha256(json.dumps([_FORMAT, definition], sort_keys=True).encode())
    return environments.resolve() / digest.hexdigest()[:24]


def cached(
    environments: Path,
    definition: object,
    build: Callable[[Path], dict[str, object]],
    log: Log,
    is_usable: Callable[[str], bool],
) -> str:
    """The environment's folder. `build` fills it if need be, and returns what to record."""
    folder = folder_of(environments, definition)
    try:
        with locked(folder, log):
            if not (is_whole(folder) and is_usable(str(folder))):
                _rebuild(folder, definition, build)
            os.utime(folder)
    except OSError as error:
        raise InfrastructureError(f"The environment in {folder} cannot be built: {error}") from None
    return str(folder)


@contextmanager
def locked(folder: Path, log: Log) -> Iterator[None]:
    """The kernel frees the lock when its holder dies."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if not (folder / _RECORD).exists():
                log("Waiting for another build of the same environment")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def write_requirements(wanted: Environment, folder: Path, log: Log) -> list[Mount]:
    """The files for an installer, to be shown at `REQUIREMENTS`. An earlier build's pins hold."""
    lines, mounts = list(wanted.pip), [Mount(folder / "requirements.txt", REQUIREMENTS)]
    if lines and (folder / _PINS).exists():
        log(f"Keeping to the versions in {folder / _PINS}. Delete that file to allow others.")
        lines.append(f"-c {_PINS}")
        mounts.append(Mount(folder / _PINS, str(Path(REQUIREMENTS).with_name(_PINS))))
    (folder / "requirements.txt").write_text("".join(f"{line}\n" for line in lines))
    return mounts


def keep_pins(folder: Path, versions: Sequence[str]) -> None:
    """The next build in this folder keeps to these versions."""
    from packaging.version import InvalidVersion, Version

    lines = []
    for pin in versions:
        with suppress(InvalidVersion):  # An image's system packages may have any version.
            Version(pin.partition("==")[2])
            lines.append(pin + "\n")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "unfinished").write_text("".join(lines))
    (folder / "unfinished").rename(folder / _PINS)


def is_whole(folder: Path) -> bool:
    try:
        return bool(record(str(folder)))
    except InfrastructureError:
        return False


def _rebuild(folder: Path, definition: object, build: Callable[[Path], dict[str, object]]) -> None:
    empty(folder)
    try:
        facts = build(folder)
    except BaseException:
        empty(folder)
        raise
    (folder / "unfinished").write_text(json.dumps({"definition": definition, **facts}, indent=1))
    (folder / "unfinished").rename(folder / _RECORD)
    keep_pins(folder, pins(str(folder)))


def empty(folder: Path) -> None:
    (folder / _RECORD).unlink(missing_ok=True)
    for child in folder.iterdir():
        if child.name not in ("lock", _PINS):
            remove_tree(child)


def record(environment: str) -> dict[str, object]:
    try:
        return dict(json.loads(Path(environment, _RECORD).read_text()))
    except (OSError, ValueError):
        raise InfrastructureError(
            f"The environment {environment} is gone. Run again, and it is built anew."
        ) from None


def image(folder: Path) -> str | None:
    facts = record(str(folder)) if is_whole(folder) else {}
    return str(facts["image"]) if "image" in facts else None


def touch(environment: str) -> None:
    """The folder's time of change is the time of its last use."""
    with suppress(OSError):
        os.utime(environment)


def pins(environment: str) -> list[str]:
    """`name==version` for each installed package."""
    found = record(environment)["pins"]
    return [str(pin) for pin in found] if isinstance(found, list) else []


def site_packages(environment: str) -> Path | None:
    """Where its packages lie on this machine. None for Docker's, which lie in an image."""
    return next(Path(environment).glob("venv/lib/*/site-packages"), None)
