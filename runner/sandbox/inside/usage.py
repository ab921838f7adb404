"""What the sandbox's processes use, read from its own /proc."""

from __future__ import annotations

import os
import stat

_PAGE = os.sysconf("SC_PAGE_SIZE")
_TICKS = os.sysconf("SC_CLK_TCK")
_BLOCK = 512


class Process:
    def __init__(self, pid: int, line: bytes) -> None:
        fields = line.rpartition(b")")[2].split()
        self.pid = pid
        self.parent = int(fields[1])
        self.session = int(fields[3])
        self.cpu_seconds = sum(map(int, fields[11:15])) / _TICKS
        self.resident = int(fields[21]) * _PAGE


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return b""


def processes() -> list[Process]:
    """All but init."""
    pids = [int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1"]
    lines = [(pid, _read(f"/proc/{pid}/stat")) for pid in pids]
    return [Process(pid, line) for pid, line in lines if line]


def cpu_seconds(running: list[Process]) -> float:
    ended = os.times()
    return ended.children_user + ended.children_system + sum(p.cpu_seconds for p in running)


def own_memory(process: Process) -> int:
    """Its share of pages that no file backs. A page shared after a fork counts once in all."""
    sizes = {}
    for line in _read(f"/proc/{process.pid}/smaps_rollup").splitlines()[1:]:
        name, kilobytes = line.split()[:2]
        sizes[name] = int(kilobytes) * 1024
    if not sizes:
        # It has ended, or it hides its maps. Only the second leaves a resident size.
        pages = _read(f"/proc/{process.pid}/statm").split()
        return int(pages[1]) * _PAGE if pages else 0
    if b"Pss_Anon:" not in sizes:
        return sizes[b"Pss:"]
    shared = _unnamed_shared_memory(process.pid) if sizes[b"Pss_Shmem:"] else 0
    return sizes[b"Pss_Anon:"] + sizes[b"SwapPss:"] + shared


def _unnamed_shared_memory(pid: int) -> int:
    """Shared mappings that `held_files` and `shared_memory` cannot see."""
    held = {status.st_ino for status in _unlinked_files(pid).values()}
    total, counts = 0, False
    for line in _read(f"/proc/{pid}/smaps").splitlines():
        fields = line.split()
        if not fields[0].endswith(b":"):
            name = fields[5] if len(fields) > 5 else b""
            unnamed = name.startswith((b"/dev/zero", b"/memfd:", b"[anon_shmem"))
            counts = unnamed and int(fields[4]) not in held
        elif counts and fields[0] == b"Pss:":
            total += int(fields[1]) * 1024
    return total


def shared_memory() -> int:
    """/dev/shm and System V segments."""
    shm = os.statvfs("/dev/shm")
    segments = _read("/proc/sysvipc/shm").splitlines()[1:]
    resident = sum(int(segment.split()[14]) for segment in segments)
    return (shm.f_blocks - shm.f_bfree) * shm.f_frsize + resident


def _unlinked_files(pid: int) -> dict[str, os.stat_result]:
    found = {}
    try:
        numbers = os.listdir(f"/proc/{pid}/fd")
    except OSError:
        return {}
    for number in numbers:
        path = f"/proc/{pid}/fd/{number}"
        try:
            status = os.stat(path)
            if status.st_nlink == 0 and stat.S_ISREG(status.st_mode):
                found[f"{os.readlink(path)} {number}"] = status
        except OSError:
            continue
    return found


def held_files(running: list[Process]) -> tuple[int, int]:
    """Bytes of open files that have no name: (in memory, on disk)."""
    in_memory, on_disk = {}, {}
    for process in running:
        for name, status in _unlinked_files(process.pid).items():
            if name.startswith("/memfd:"):
                in_memory[status.st_ino] = status.st_blocks * _BLOCK
            elif not name.startswith("/dev/shm/"):
                on_disk[status.st_dev, status.st_ino] = status.st_blocks * _BLOCK
    return sum(in_memory.values()), sum(on_disk.values())


def disk(folders: list[str], skipped: list[str]) -> int:
    """Raises OSError for a tree that is too deep to measure."""
    total, linked = 0, set()
    pending = list(folders)
    while pending:
        for path, status in _entries(pending.pop()):
            if path in skipped or (status.st_dev, status.st_ino) in linked:
                continue
            # An empty file still costs an inode.
            total += max(status.st_blocks, 1) * _BLOCK
            if stat.S_ISDIR(status.st_mode):
                pending.append(path)
            elif status.st_nlink > 1:
                linked.add((status.st_dev, status.st_ino))
    return total


def _entries(folder: str) -> list[tuple[str, os.stat_result]]:
    found = []
    changed_meanwhile = (FileNotFoundError, NotADirectoryError, PermissionError)
    try:
        if not os.access(folder, os.R_OK | os.X_OK):
            os.chmod(folder, os.stat(folder).st_mode | 0o500)
        names = os.listdir(folder)
    except changed_meanwhile:
        return []
    for name in names:
        try:
            found.append((f"{folder}/{name}", os.lstat(f"{folder}/{name}")))
        except changed_meanwhile:
            continue
    return found


def open_oom_counter(cgroups: list[str]) -> int | None:
    for folder in cgroups:
        for name in ("memory.events", "memory.oom_control"):
            if os.path.exists(f"{folder}/{name}"):
                return os.open(f"{folder}/{name}", os.O_RDONLY)
    return None


def oom_kills(counter: int | None) -> int:
    words = os.pread(counter, 4096, 0).split() if counter is not None else []
    counts = dict(zip(words[::2], map(int, words[1::2])))
    # Version 2 tells the group's own limit from a machine that ran out of memory.
    return counts.get(b"oom_kill", 0) if counts.get(b"oom", 1) else 0
