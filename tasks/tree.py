"""Walking and hashing a folder, without following links or opening special files."""

import hashlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from tasks.errors import BadInput


def walk(root: Path) -> Iterator[tuple[Path, int]]:
    """Every path under `root` with its mode, in an order that depends only on the names."""
    folders = [root]
    while folders:
        for path in sorted(folders.pop().iterdir(), key=lambda path: os.fsencode(path.name)):
            mode = path.lstat().st_mode
            yield path, mode
            if stat.S_ISDIR(mode):
                folders.append(path)


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def content_hash(path: Path) -> str:
    """The sha256 of a folder's names, executable bits, link targets and bytes."""
    digest = hashlib.sha256()
    try:
        for entry, mode in walk(path):
            for field in (str(entry.relative_to(path)), *_describe(entry, mode)):
                digest.update(os.fsencode(field) + b"\0")
    except OSError as error:
        raise unreadable(error) from None
    return digest.hexdigest()


def _describe(path: Path, mode: int) -> tuple[str, str]:
    if stat.S_ISREG(mode):
        return "program" if mode & stat.S_IXUSR else "file", file_hash(path)
    if stat.S_ISLNK(mode):
        return "link", str(path.readlink())
    return "folder" if stat.S_ISDIR(mode) else "special", ""


def require_unused(folder: Path, mend: str = "Choose a new or empty folder.") -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} is in use. {mend}")


def unreadable(error: OSError) -> BadInput:
    return BadInput(
        f"{error.filename} cannot be read: {error.strerror}. Check the path and its permissions."
    )
