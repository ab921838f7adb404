"""The built-in tasks. Each is a package here, whose `write_data` cuts its data out of a wheel.

Its task.toml, task.md and repo/ are copied as they are. Every repo/ starts from common-repo/.
"""

import importlib
from pathlib import Path

from tasks.builtin import small
from tasks.errors import BadInput, InfrastructureError
from tasks.tree import require_unused

NAMES = ("osuleaf", "optdigits", "freesolv", "bikeshare", "movie-reviews", "nyse")
EVERY_NAME = (*NAMES, *small.NAMES)
DEMO = "osuleaf"

_HERE = Path(__file__).parent


def build(name: str, destination: Path, cache: Path) -> None:
    """Write the whole task folder. The same bytes come out on every machine."""
    if name not in EVERY_NAME:
        raise BadInput(f"{name!r} is not a built-in task. Choose one of {', '.join(EVERY_NAME)}.")
    try:
        require_unused(destination)
        if name in small.NAMES:
            small.write(name, destination)
        else:
            _write(name.replace("-", "_"), destination, cache)
    except OSError as error:
        raise InfrastructureError(
            f"{name} cannot be built: {error}. Check the folder's permissions and free space."
        ) from None


def _write(package: str, destination: Path, cache: Path) -> None:
    importlib.import_module(f"{__name__}.{package}").write_data(destination, cache)
    _copy(_HERE / package, "task.*", destination)
    _copy(_HERE / "common-repo", "*.py", destination / "repo")
    _copy(_HERE / package / "repo", "*.py", destination / "repo")


def _copy(source: Path, pattern: str, destination: Path) -> None:
    """Bytes only: the modes that an installer chose must not reach the content hash."""
    destination.mkdir(exist_ok=True)
    for file in source.glob(pattern):
        (destination / file.name).write_bytes(file.read_bytes())
