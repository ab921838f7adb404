"""Finds the limit that the sandbox has passed, at a small and bounded cost."""

from __future__ import annotations

import errno
import os
import time

from . import usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHORTEST_PAUSE, LONGEST_PAUSE = 0.2, 2.0
REST = 200
"""Seconds of rest for each second of work."""


class Watchdog:
    def __init__(self, settings: dict[str, Any], oom_counter: int | None) -> None:
        self._limits = settings["limits"]
        self._writable = settings["writable"]
        self._mounts = settings["mounts"]
        self._oom_counter = oom_counter
        self._on_disk = 0
        self._free_at_walk = self._free()
        self._next_walk = 0.0

    def wait_for_breach(self) -> str:
        pause = SHORTEST_PAUSE
        while True:
            time.sleep(pause)
            began = time.thread_time()
            breach = self._check()
            if breach:
                return breach
            cost = time.thread_time() - began
            pause = min(max(SHORTEST_PAUSE, cost * REST), LONGEST_PAUSE)

    def kernel_killed(self) -> bool:
        return usage.oom_kills(self._oom_counter) > 0

    def _check(self) -> str | None:
        running = usage.processes()
        if len(running) > self._limits["processes"]:
            return "processes"
        held_in_memory, held_on_disk = usage.held_files(running)
        room = self._limits["memory"] - held_in_memory - usage.shared_memory()
        # Resident sizes are cheap and too high. Exact shares are read only when they matter.
        may_be_over = sum(process.resident for process in running) > room
        if self.kernel_killed() or (may_be_over and _is_over(running, room)):
            return "memory"
        return "disk" if self._disk_is_over(self._limits["disk"] - held_on_disk) else None

    def _free(self) -> int:
        disks = {os.stat(folder).st_dev: os.statvfs(folder) for folder in self._writable}
        return sum(disk.f_bfree * disk.f_frsize for disk in disks.values())

    def _disk_is_over(self, room: int) -> bool:
        """Walks the folders when it has rested, or as soon as the disk has lost enough space."""
        free = self._free()
        estimate = self._on_disk + max(0, self._free_at_walk - free)
        if estimate <= room and time.monotonic() < self._next_walk:
            return False
        began = time.thread_time()
        try:
            self._on_disk = usage.disk(self._writable, self._mounts)
        except OSError as error:
            return error.errno == errno.ENAMETOOLONG
        self._free_at_walk = free
        self._next_walk = time.monotonic() + (time.thread_time() - began) * REST * 2
        return self._on_disk > room


def _is_over(running: list[usage.Process], room: int) -> bool:
    """Shares shift while processes fork and end, so one high reading is not enough."""
    if sum(map(usage.own_memory, running)) <= room:
        return False
    return sum(map(usage.own_memory, usage.processes())) > room


def measure() -> tuple[float, int]:
    """CPU seconds so far, and memory now."""
    running = usage.processes()
    memory = sum(map(usage.own_memory, running)) + usage.held_files(running)[0]
    return usage.cpu_seconds(running), memory + usage.shared_memory()
