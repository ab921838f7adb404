"""The local sandbox's launcher. It stays outside, and its child becomes init in new namespaces."""

from __future__ import annotations

import fcntl
import marshal
import os
import resource
import signal
import socket
import struct
import sys

from . import init, kernel, root, usage, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NEW_MOUNTS, NEW_CGROUP, NEW_UTS, NEW_IPC = 0x20000, 0x2000000, 0x4000000, 0x8000000
NEW_USER, NEW_PID, NEW_NETWORK = 0x10000000, 0x20000000, 0x40000000


def main() -> None:
    """Standard input is the channel to the host. Its first frame is the plan."""
    channel = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    plan = marshal.loads(init.receive(channel)[2])
    groups = [folder for folder, files in plan["cgroups"].items() if _make_cgroup(folder, files)]
    try:
        status = _run(channel, plan, groups)
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
        status = 1
    for folder in groups:
        os.rmdir(folder)
    os._exit(status)


def _run(channel: socket.socket, plan: dict[str, Any], groups: list[str]) -> int:
    oom_counter = usage.open_oom_counter(groups)
    _become(plan["user"])
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    child = os.fork()
    if child == 0:
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        try:
            _isolate(plan, groups)
        except OSError as error:
            print(error, file=sys.stderr, flush=True)
            os._exit(1)
        init.serve(channel, oom_counter)
    channel.close()
    signal.signal(signal.SIGTERM, lambda *_: os.kill(child, signal.SIGKILL))
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    # Init can be waited for only once every other process of its namespace is gone.
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    status = init.exit_status(os.waitpid(child, 0)[1])
    return wire.OUT_OF_MEMORY if usage.oom_kills(oom_counter) else status


def _write(path: str, text: str) -> None:
    with open(path, "w") as file:
        file.write(text)


def _make_cgroup(folder: str, files: dict[str, str]) -> bool:
    try:
        os.mkdir(folder)
    except OSError:
        return False
    for name, value in files.items():
        try:
            _write(f"{folder}/{name}", value)
        except OSError:
            continue  # This kernel lacks the setting, and the watchdog still holds the limit.
    return True


def _become(user: int) -> None:
    uid, gid = os.geteuid(), os.getegid()
    kernel.call("unshare", NEW_USER | NEW_PID)
    _write("/proc/self/setgroups", "deny")
    _write("/proc/self/uid_map", f"{user} {uid} 1")
    _write("/proc/self/gid_map", f"{user} {gid} 1")


def _isolate(plan: dict[str, Any], groups: list[str]) -> None:
    kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL)
    os.setsid()
    for folder in groups:
        # Moving one thread, which only version 1 offers, skips a slow machine-wide lock.
        members = "tasks" if os.path.exists(folder + "/tasks") else "cgroup.procs"
        try:
            _write(f"{folder}/{members}", "0")
        except OSError:
            continue  # The watchdog still holds the limit.
    network = 0 if plan["network"] else NEW_NETWORK
    kernel.call("unshare", NEW_MOUNTS | NEW_CGROUP | NEW_UTS | NEW_IPC | network)
    socket.sethostname("sandbox")
    if network:
        _raise_loopback()
    root.enter(plan["root"], plan["steps"], plan["writable"])
    if plan["tasks"]:
        _lower(resource.RLIMIT_NPROC, plan["tasks"])
    _lower(resource.RLIMIT_CORE, 0)
    kernel.drop_capabilities()


def _lower(limit: int, value: int) -> None:
    hard = resource.getrlimit(limit)[1]
    if hard == resource.RLIM_INFINITY or value < hard:
        resource.setrlimit(limit, (value, value))


def _raise_loopback() -> None:
    set_interface_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_interface_flags, struct.pack("16sH22x", b"lo", up))
