"""The system calls that Python does not wrap."""

from __future__ import annotations

import ctypes
import errno
import os
import struct

_libc = ctypes.CDLL(None, use_errno=True)

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP = 1, 4, 22
PR_CAPBSET_DROP, PR_SET_NO_NEW_PRIVS = 24, 38
_CAPABILITY_VERSION = 0x20080522
_AF_VSOCK = 40

# fmt: off
_CALLS = {
    "x86_64": {
        "arch": 0xC000003E, "pivot_root": 155, "socket": 41, "prlimit": 302, "setpriority": 141,
        "add_key": 248, "request_key": 249, "keyctl": 250, "syslog": 103, "bpf": 321,
        "perf_event_open": 298, "userfaultfd": 323, "io_uring_setup": 425,
        "sched_setscheduler": 144, "sched_setattr": 314,
    },
    "aarch64": {
        "arch": 0xC00000B7, "pivot_root": 41, "socket": 198, "prlimit": 261, "setpriority": 140,
        "add_key": 217, "request_key": 218, "keyctl": 219, "syslog": 116, "bpf": 280,
        "perf_event_open": 241, "userfaultfd": 282, "io_uring_setup": 425,
        "sched_setscheduler": 119, "sched_setattr": 274,
    },
}
_REFUSED = (
    "add_key", "request_key", "keyctl", "syslog", "bpf", "perf_event_open", "userfaultfd",
    "io_uring_setup",
)
# fmt: on
# (call, which argument, its value): a VM's sockets ignore network namespaces, and init is PID 1.
_REFUSED_WITH = (
    ("socket", 0, _AF_VSOCK),
    ("prlimit", 0, 1),
    ("setpriority", 1, 1),
    ("sched_setscheduler", 0, 1),
    ("sched_setattr", 0, 1),
)


def call(name: str, *arguments: object) -> None:
    words = [ctypes.c_ulong(a) if isinstance(a, int) else a for a in arguments]
    if getattr(_libc, name)(*words) == -1:
        code = ctypes.get_errno()
        paths = " ".join(os.fsdecode(a) for a in arguments if isinstance(a, bytes))
        raise OSError(code, os.strerror(code), f"{name} {paths}".strip())


def prctl(option: int, value: int, pointer: object = 0) -> None:
    call("prctl", option, value, pointer, 0, 0)


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    source_and_target = os.fsencode(source), os.fsencode(target)
    call("mount", *source_and_target, kind.encode(), flags, options.encode())


def pivot_root(new: bytes, old: bytes) -> None:
    call("syscall", _calls()["pivot_root"], new, old)


def drop_capabilities() -> None:
    with open("/proc/sys/kernel/cap_last_cap") as file:
        last = int(file.read())
    for capability in range(last + 1):
        prctl(PR_CAPBSET_DROP, capability)
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0))
    call("capset", header, ctypes.create_string_buffer(24))


def seal() -> None:
    """Make this process untraceable, and bind it and its children to the system call filter."""
    prctl(PR_SET_DUMPABLE, 0)
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    steps = _filter()
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
    prctl(PR_SET_SECCOMP, 2, program)


def _calls() -> dict[str, int]:
    machine = os.uname().machine
    if machine not in _CALLS:
        raise OSError(f"sandboxes run on x86_64 and aarch64, not on {machine}")
    return _CALLS[machine]


def _filter() -> list[tuple[int, int, int, int]]:
    """Classic BPF: (operation, steps to skip if true, steps to skip if false, operand)."""
    load, if_equal, if_at_least, answer = 0x20, 0x15, 0x35, 0x06
    number, architecture, arguments = 0, 4, 16
    first_x32_call = 0x40000000
    refuse = (answer, 0, 0, 0x50000 | errno.EPERM)
    allow = (answer, 0, 0, 0x7FFF0000)
    calls = _calls()

    steps = [(load, 0, 0, architecture), (if_equal, 1, 0, calls["arch"]), refuse]
    steps += [(load, 0, 0, number), (if_at_least, 0, 1, first_x32_call), refuse]
    for name in _REFUSED:
        steps += [(if_equal, 0, 1, calls[name]), refuse]
    for name, position, value in _REFUSED_WITH:
        steps += [(if_equal, 0, 4, calls[name]), (load, 0, 0, arguments + 8 * position)]
        steps += [(if_equal, 0, 1, value), refuse, allow]
    return [*steps, allow]
