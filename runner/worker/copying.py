"""Copying a tree that an agent may be changing. No link is followed and no pipe is opened."""

import errno
import os
import stat
import time
from dataclasses import dataclass, field
from pathlib import Path

MAX_DEPTH = 100
# A file's change time moves in clock ticks, so one this fresh could change again unnoticed.
_SETTLED_NS = 20_000_000
# What happens when the agent moves, replaces or locks an entry under our hands.
_SHIFTED = {
    errno.ENOENT,
    errno.ELOOP,
    errno.ENOTDIR,
    errno.EACCES,
    errno.EINVAL,
    errno.ENXIO,
    errno.ENAMETOOLONG,
}


class TooLarge(Exception):
    pass


@dataclass
class Copy:
    """Copies one tree. A file that has not changed since `earlier` is linked to that copy."""

    limit: float = float("inf")
    earlier: "Copy | None" = None
    size: int = 0
    written: int = 0
    files: dict[tuple[int, ...], Path] = field(default_factory=dict)

    def tree(self, source: Path, target: Path) -> "Copy":
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(source, os.O_RDONLY | os.O_DIRECTORY)
        try:
            self._folder(descriptor, target, 0)
        finally:
            os.close(descriptor)
            self.earlier = None
        return self

    def _folder(self, folder: int, target: Path, depth: int) -> None:
        target.mkdir()
        for name in os.listdir(folder):
            try:
                self._entry(folder, name, target / name, depth)
            except OSError as error:
                if error.errno not in _SHIFTED:
                    raise

    def _entry(self, folder: int, name: str, target: Path, depth: int) -> None:
        if stat.S_ISLNK(os.stat(name, dir_fd=folder, follow_symlinks=False).st_mode):
            target.symlink_to(os.readlink(name, dir_fd=folder))
            return
        entry = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        try:
            status = os.fstat(entry)
            if stat.S_ISREG(status.st_mode):
                self._file(entry, status, target)
            elif stat.S_ISDIR(status.st_mode) and depth < MAX_DEPTH:
                self._folder(entry, target, depth + 1)
        finally:
            os.close(entry)

    def _file(self, source: int, status: os.stat_result, target: Path) -> None:
        self.size += status.st_size
        if self.size > self.limit:
            raise TooLarge
        identity = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if time.time_ns() - status.st_ctime_ns > _SETTLED_NS:
            self.files[identity] = target
        same = self.earlier.files.get(identity) if self.earlier else None
        if same is not None and _linked(same, target):
            return
        mode = 0o755 if status.st_mode & stat.S_IXUSR else 0o644
        with target.open("xb") as copy:
            sent = 0
            while count := os.sendfile(copy.fileno(), source, sent, status.st_size - sent):
                sent += count
            os.fchmod(copy.fileno(), mode)
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
        self.written += sent


def _linked(existing: Path, target: Path) -> bool:
    try:
        target.hardlink_to(existing)
    except OSError:
        return False
    return True
