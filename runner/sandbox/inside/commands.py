"""Starts and kills one command."""

from __future__ import annotations

import os
import signal

from . import usage


class Command:
    def __init__(self, text: bytes, variables: dict[bytes, bytes], workdir: str) -> None:
        stdin, self.stdin = os.pipe()
        self.stdout, stdout = os.pipe()
        self.stderr, stderr = os.pipe()
        self.unsent = bytearray()
        self.input_is_open = True
        self.input_has_ended = False
        self.pid = os.fork()
        if self.pid == 0:
            try:
                for number, pipe in enumerate((stdin, stdout, stderr)):
                    os.dup2(pipe, number)
                _become(text, variables, workdir)
            except (OSError, ValueError) as error:
                os.write(2, f"The command could not start: {error}\n".encode(errors="replace"))
            finally:
                os._exit(126)
        for pipe in (stdin, stdout, stderr):
            os.close(pipe)
        for pipe in (self.stdin, self.stdout, self.stderr):
            os.set_blocking(pipe, False)


def _become(text: bytes, variables: dict[bytes, bytes], workdir: str) -> None:
    os.setsid()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.chdir(workdir)
    os.execve("/bin/sh", [b"sh", b"-c", text], variables)


def send_signal(pid: int, number: int) -> None:
    try:
        os.kill(pid, number)
    except ProcessLookupError:
        return


def kill_family(leader: int) -> None:
    """The leader's session and all its descendants. They are stopped first, so none slips away."""
    family: set[int] = set()
    while True:
        found = {
            process.pid
            for process in usage.processes()
            if leader in (process.pid, process.session) or process.parent in family
        }
        if found <= family:
            break
        for pid in found - family:
            send_signal(pid, signal.SIGSTOP)
        family |= found
    for pid in family:
        send_signal(pid, signal.SIGKILL)
