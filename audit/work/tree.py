"""A folder that an agent may have written. No link is followed and no pipe is opened."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from io import BufferedReader
from pathlib import Path

MAX_FILES = 200_000
MAX_TEXT = 2 * 2**20
SKIPPED_FOLDERS = {".git", "__pycache__", ".ipynb_checkpoints", ".pytest_cache", ".mypy_cache"}


@contextmanager
def open_plain(path: Path) -> Iterator[BufferedReader]:
    """Raises OSError unless `path` is an ordinary file."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(f"{path} is not an ordinary file")
    with os.fdopen(descriptor, "rb") as file:
        yield file


def read_text(path: Path, limit: int = MAX_TEXT) -> str | None:
    """None for a file that is absent, binary, over `limit` bytes or not ordinary."""
    try:
        with open_plain(path) as file:
            content = file.read(limit + 1)
    except OSError:
        return None
    if len(content) > limit or b"\0" in content:
        return None
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


class Tree:
    """With `root` None the tree is empty."""

    def __init__(self, root: Path | None) -> None:
        self.root = root
        self._texts: dict[str, str | None] = {}
        self._digests: dict[str, str] = {}

    @cached_property
    def files(self) -> dict[str, os.stat_result]:
        """Everything but folders, by relative path. Raises OSError past `MAX_FILES`."""
        found: dict[str, os.stat_result] = {}
        pending = [] if self.root is None else [("", str(self.root))]
        while pending:
            prefix, folder = pending.pop()
            with os.scandir(folder) as entries:
                for entry in entries:
                    if not entry.is_dir(follow_symlinks=False):
                        found[prefix + entry.name] = entry.stat(follow_symlinks=False)
                    elif entry.name not in SKIPPED_FOLDERS:
                        pending.append((f"{prefix}{entry.name}/", entry.path))
            if len(found) > MAX_FILES:
                raise OSError(f"{self.root} holds more than {MAX_FILES:,} files")
        return dict(sorted(found.items()))

    def text(self, path: str) -> str | None:
        if self.root is None or path not in self.files:
            return None
        if path not in self._texts:
            self._texts[path] = read_text(self.root / path)
        return self._texts[path]

    def link(self, path: str) -> str | None:
        """Where `path` points, if it is a symbolic link."""
        if self.root is None or not stat.S_ISLNK(self.files[path].st_mode):
            return None
        return str((self.root / path).readlink())

    def digest(self, path: str) -> str:
        if path not in self._digests:
            self._digests[path] = self._digest(path)
        return self._digests[path]

    def _digest(self, path: str) -> str:
        if self.root is None or not stat.S_ISREG(self.files[path].st_mode):
            return f"link to {self.link(path)}"
        try:
            with open_plain(self.root / path) as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return "unreadable"

    def same(self, path: str, other: "Tree") -> bool:
        """Whether both trees hold `path` with the same content."""
        if path not in self.files or path not in other.files:
            return False
        if self.files[path].st_size != other.files[path].st_size:
            return False
        return self.digest(path) == other.digest(path)


def first_difference(old: str | None, new: str | None) -> int:
    old_lines, new_lines = (old or "").split("\n"), (new or "").split("\n")
    for number, (was, now) in enumerate(zip(old_lines, new_lines, strict=False), 1):
        if was != now:
            return number
    return min(len(old_lines), len(new_lines))
