"""Where this process may make cgroups, and the limits to write in them."""

import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path

from runner.sandbox import layout
from runner.sandbox.base import Limits

ROOT = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")
_PERIOD = 100_000


def plan(run: str, limits: Limits) -> dict[str, dict[str, str]]:
    """The folders to make, each with its settings. Empty where no cgroup is writable."""
    memory, tasks = str(limits.memory), str(layout.most_tasks(limits))
    settings = {
        "memory": {"memory.limit_in_bytes": memory, "memory.memsw.limit_in_bytes": memory},
        "pids": {"pids.max": tasks},
        "unified": {"memory.max": memory, "memory.swap.max": "0", "pids.max": tasks},
    }
    if limits.cores:
        quota = limits.cores * _PERIOD
        settings["cpu"] = {"cpu.cfs_quota_us": str(quota)}
        settings["unified"]["cpu.max"] = f"{quota} {_PERIOD}"
    name = _prefix(run) + secrets.token_hex(4)
    parents = _parents()
    return {str(parents[kind] / name): settings[kind] for kind in settings if kind in parents}


def clean_up(run: str) -> None:
    for parent in _parents().values():
        for folder in parent.glob(_prefix(run) + "*"):
            with suppress(OSError):
                folder.rmdir()


def _prefix(run: str) -> str:
    return f"assay-{hashlib.sha256(run.encode()).hexdigest()[:12]}-"


def _parents() -> dict[str, Path]:
    found = {}
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            for controller in {"memory", "pids", "cpu"}.intersection(controllers.split(",")):
                found[controller] = ROOT / controller / path.lstrip("/")
            if not controllers and (parent := _unified_parent(ROOT / path.lstrip("/"))):
                found["unified"] = parent
    return {kind: folder for kind, folder in found.items() if os.access(folder, os.W_OK)}


def _unified_parent(own: Path) -> Path | None:
    """In version 2 a group with processes cannot limit its children, so ours goes beside it.

    That is done only where it sheds no limit that was set on this process.
    """
    with suppress(OSError):
        if "memory" in (own / "cgroup.subtree_control").read_text().split():
            return own
        if own != ROOT and (own / "memory.max").read_text().strip() == "max":
            return own.parent
    return None
