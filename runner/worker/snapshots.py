"""Snapshots of a workspace: plain folders, in which unchanged files are shared."""

import errno
import os
import stat
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runner.files import remove_tree
from runner.worker.copying import Copy, TooLarge

SMALL_FILE = 256 * 1024
_MEDDLING = {errno.ENOENT, errno.EACCES, errno.ENOTEMPTY, errno.EISDIR, errno.ENOTDIR}


class Snapshots:
    """A snapshot is whole while it is held. Released, it keeps only its small files, as evidence.

    Released snapshots together stay within `limit` bytes. The oldest go first.
    """

    def __init__(self, folder: Path, workspace: Path, limit: int) -> None:
        self._folder, self._workspace, self._limit = folder, workspace, limit
        self._lock = threading.RLock()
        self._count = 0
        self._latest: tuple[str, Copy] | None = None
        self._holds: Counter[str] = Counter()
        self._released: dict[str, int] = {}

    def path(self, name: str) -> Path:
        return self._folder / name

    def take(self) -> str:
        """A new snapshot, held once. Raises TooLarge if the workspace is over the limit."""
        with self._lock:
            self._count += 1
            name = f"s{self._count}"
            previous, earlier = self._latest or (None, None)
            try:
                copy = self._copy(earlier, self.path(name))
            except (TooLarge, OSError):
                remove_tree(self.path(name))
                raise
            # The latest has a second hold, so that the next one can share its files.
            self._holds[name] = 2
            self._latest = (name, copy)
            if previous:
                self.release(previous)
            return name

    def hold(self, name: str) -> None:
        with self._lock:
            self._require_whole(name)
            self._holds[name] += 1

    def release(self, name: str) -> None:
        with self._lock:
            self._require_whole(name)
            self._holds[name] -= 1
            if not self._holds[name]:
                self._released[name] = _drop_large_files(self.path(name))
            while sum(self._released.values()) > self._limit:
                oldest = next(iter(self._released))
                remove_tree(self.path(oldest))
                del self._released[oldest]

    def restore(self, name: str) -> None:
        """Entries are only renamed in and out, so a link that the agent left leads nowhere."""
        with self._lock:
            self._require_whole(name)
            staging = Path(tempfile.mkdtemp(dir=self._workspace.parent))
            try:
                Copy().tree(self.path(name), staging / "new")
                self._move_out(staging)
                for entry in list((staging / "new").iterdir()):
                    with _despite_the_agent():
                        entry.replace(self._workspace / entry.name)
            finally:
                remove_tree(staging)

    def _copy(self, earlier: Copy | None, target: Path) -> Copy:
        copy = Copy(self._limit, earlier)
        with _despite_the_agent():
            _unlock(self._workspace)
            copy.tree(self._workspace, target)
        target.mkdir(exist_ok=True)
        return copy

    def _move_out(self, staging: Path) -> None:
        with _despite_the_agent():
            _unlock(self._workspace)
            for number, entry in enumerate(list(self._workspace.iterdir())):
                with _despite_the_agent():
                    _unlock(entry)
                    entry.rename(staging / str(number))

    def _require_whole(self, name: str) -> None:
        if not self._holds[name]:
            raise ValueError(f"The snapshot {name} is no longer whole.")


@contextmanager
def _despite_the_agent() -> Iterator[None]:
    """An agent that moves or locks files under our hands loses them, and not the run."""
    try:
        yield
    except OSError as error:
        if error.errno not in _MEDDLING:
            raise


def _unlock(path: Path) -> None:
    """A folder can be neither read nor moved without its owner's permissions. Follows no link."""
    descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    try:
        mode = os.fstat(descriptor).st_mode
        if stat.S_ISDIR(mode):
            Path(f"/proc/self/fd/{descriptor}").chmod(stat.S_IMODE(mode) | stat.S_IRWXU)
    finally:
        os.close(descriptor)


def _drop_large_files(folder: Path) -> int:
    """Returns this snapshot's share of the bytes that stay."""
    kept = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            status = Path(parent, name).lstat()
            if status.st_size > SMALL_FILE:
                Path(parent, name).unlink()
            else:
                kept += max(status.st_size, 4096) // status.st_nlink
    return kept
