"""Builds the local sandbox's file system from a list of steps, and pivots into it."""

from __future__ import annotations

import errno
import os

from . import kernel

READ_ONLY, NO_SUID, NO_DEVICES, NO_EXEC, REMOUNT = 1, 2, 4, 8, 32
BIND, RECURSIVE, PRIVATE = 1 << 12, 1 << 14, 1 << 18
_DETACH = 2


def enter(root: str, steps: list[tuple[str, str, str]], writable: list[str]) -> None:
    """Each step is (action, target, argument). All but `writable` ends up read-only."""
    kernel.mount("", "/", flags=RECURSIVE | PRIVATE)
    kernel.mount("tmpfs", root, "tmpfs", options="mode=755")
    for action, target, argument in steps:
        _ACTIONS[action](root + target, argument)
    os.chdir(root)
    kernel.pivot_root(b".", b".")
    kernel.call("umount2", b".", _DETACH)
    os.chdir("/")
    for point in _mount_points():
        _restrict(point, point in writable)


def _make(path: str, folder: bool) -> None:
    if os.path.realpath(path) != path:
        raise OSError(f"the mount point {path} lies behind a symbolic link")
    if os.path.exists(path):
        return
    os.makedirs(path if folder else os.path.dirname(path), exist_ok=True)
    if not folder:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o644))


def _bind(path: str, source: str) -> None:
    _make(path, os.path.isdir(source))
    kernel.mount(source, path, flags=BIND | RECURSIVE)


def _hide(path: str, _: str) -> None:
    if os.path.isdir(path):
        _tmpfs(path, "mode=755")


def _tmpfs(path: str, options: str) -> None:
    _make(path, folder=True)
    kernel.mount("tmpfs", path, "tmpfs", options=options)


def _link(path: str, destination: str) -> None:
    if not os.path.islink(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.symlink(destination, path)


def _terminals(path: str, _: str) -> None:
    _make(path, folder=True)
    kernel.mount("devpts", path, "devpts", options="newinstance,ptmxmode=0666,max=256")


def _proc(path: str, owner: str) -> None:
    """The owner of /proc's files needs no capability to change them, so root gets them covered."""
    _make(path, folder=True)
    kernel.mount("proc", path, "proc", NO_SUID | NO_DEVICES | NO_EXEC)
    with open(path + "/sys/user/max_user_namespaces", "w") as limit:
        limit.write("0")
    for entry in os.scandir(path):
        if entry.name.isdigit() or entry.is_symlink():
            continue
        if entry.name in ("keys", "key-users"):
            kernel.mount("/dev/null", entry.path, flags=BIND)
        elif owner == "root" or entry.name in ("sys", "pressure"):
            is_private = entry.is_file() and not entry.stat().st_mode & 0o004
            kernel.mount("/dev/null" if is_private else entry.path, entry.path, flags=BIND)


_ACTIONS = {
    "bind": _bind,
    "hide": _hide,
    "tmpfs": _tmpfs,
    "link": _link,
    "terminals": _terminals,
    "proc": _proc,
}


def _mount_points() -> list[str]:
    with open("/proc/self/mountinfo", "rb") as table:
        points = [line.split(b" ")[4] for line in table]
    for character in b" \t\n\\":
        points = [point.replace(b"\\%03o" % character, bytes([character])) for point in points]
    return [os.fsdecode(point) for point in points]


def _restrict(point: str, writable: bool) -> None:
    try:
        # The kernel refuses to clear a flag that the host's mount has.
        kept = os.statvfs(point).f_flag & (READ_ONLY | NO_DEVICES | NO_EXEC)
        flags = REMOUNT | BIND | NO_SUID | kept | (0 if writable else READ_ONLY)
        kernel.mount("", point, flags=flags)
    except OSError as error:
        covered_by_a_later_mount = error.errno in (errno.ENOENT, errno.EINVAL)
        if not covered_by_a_later_mount:
            raise
