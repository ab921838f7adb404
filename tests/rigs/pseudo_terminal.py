"""Runs Python code as a process on a real terminal of 120x40."""

import fcntl
import os
import pty
import select
import struct
import sys
import termios
import time
from contextlib import contextmanager

import psutil

COMMAND = "from app.cli import main; main()"


class Session:
    def __init__(self, process, screen):
        self.process = process
        self.screen = screen

    def read(self, seconds):
        ready, _, _ = select.select([self.screen], [], [], max(0, seconds))
        return os.read(self.screen, 1 << 16) if ready else b""

    def until(self, text, keys=""):
        """Seconds from sending the keys until the app has written the text."""
        began, seen = time.monotonic(), b""
        os.write(self.screen, keys.encode())
        while text.encode() not in seen:
            seen += self.read(1)
            if time.monotonic() > began + 120:
                raise TimeoutError(f"{text!r} did not appear: {seen[-2000:]!r}")
        return time.monotonic() - began

    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])

    def core_share(self, seconds):
        """The share of one core that the app takes over the next few seconds."""
        before, end = self.cpu_seconds(), time.monotonic() + seconds
        while time.monotonic() < end:
            self.read(end - time.monotonic())
        return (self.cpu_seconds() - before) / seconds


@contextmanager
def session(code, home):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
    variables = os.environ | {"ASSAY_HOME": str(home.path), "TERM": "xterm-256color"}
    # An installed program starts from bytecode.
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    process = psutil.Popen([sys.executable, "-P", "-c", code], env=variables, **streams)
    try:
        yield Session(process, screen)
    finally:
        if process.poll() is None:
            process.kill()
        process.wait()
        os.close(screen)
        os.close(terminal)
