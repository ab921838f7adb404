"""PID 1 of every sandbox. It runs commands for the host, and ends when its channel closes."""

from __future__ import annotations

import _thread
import errno
import fcntl
import marshal
import os
import select
import signal
import socket
import sys

from . import kernel, relay, usage, watchdog, wire
from .commands import Command, kill_family, send_signal

_EVERYONE = -1
_GET_PIPE_SIZE = 1032


def main() -> None:
    """In a container, where the channel is a socket that the host accepts once."""
    channel = socket.socket(socket.AF_UNIX)
    channel.connect(sys.argv[1])
    serve(channel, usage.open_oom_counter(["/sys/fs/cgroup/memory", "/sys/fs/cgroup"]))


def serve(channel: socket.socket, oom_counter: int | None) -> None:
    """Never returns. When init exits, the kernel kills everything else in the sandbox."""
    try:
        kernel.seal()
        Init(channel, oom_counter).run()
    except (EOFError, ConnectionError):
        os._exit(0)
    except BaseException as error:
        print(repr(error), file=sys.stderr, flush=True)
    os._exit(1)


def receive(channel: socket.socket) -> tuple[int, int, bytes]:
    kind, number, size = wire.HEADER.unpack(_exactly(channel, wire.HEADER.size))
    return kind, number, _exactly(channel, size)


def _exactly(channel: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        more = channel.recv(size - len(data), socket.MSG_WAITALL)
        if not more:
            raise EOFError
        data += more
    return data


def exit_status(status: int) -> int:
    return 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


class Init:
    def __init__(self, channel: socket.socket, oom_counter: int | None) -> None:
        self._channel = channel
        self._sending = _thread.allocate_lock()
        self._settings = marshal.loads(receive(channel)[2])
        self._watchdog = watchdog.Watchdog(self._settings, oom_counter)
        self._breached = False
        self._commands: dict[int, Command] = {}
        self._outputs: dict[int, tuple[int, int]] = {}
        self._poller = select.poll()

    def run(self) -> None:
        # PID 1 gets from its own namespace only the signals that it handles.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        for port, path in self._settings["ports"].items():
            relay.start(port, path)
        _thread.start_new_thread(self._watch, ())
        self._poller.register(self._channel, select.POLLIN)
        self._poller.register(woken, select.POLLIN)
        self._send(wire.READY)
        while True:
            ready = {pipe for pipe, _ in self._poller.poll()}
            for pipe in ready.intersection(self._outputs):
                self._forward(pipe)
            if woken in ready:
                os.read(woken, wire.CHUNK)
                self._reap()
            if self._channel.fileno() in ready:
                self._obey(*receive(self._channel))
            for command in self._commands.values():
                self._feed(command)

    def _send(self, kind: int, number: int = 0, body: bytes = b"") -> None:
        with self._sending:
            self._channel.sendall(wire.frame(kind, number, body))

    def _watch(self) -> None:
        try:
            self._breach(self._watchdog.wait_for_breach())
        except BaseException as error:
            print(repr(error), file=sys.stderr, flush=True)
            os._exit(1)  # A sandbox must not live on without its limits.

    def _breach(self, limit: str) -> None:
        self._breached = True
        # The report may wait for a slow reader, and must reach it before the commands' ends do.
        send_signal(_EVERYONE, signal.SIGSTOP)
        self._send(wire.BREACH, body=limit.encode())
        send_signal(_EVERYONE, signal.SIGKILL)

    def _obey(self, kind: int, number: int, body: bytes) -> None:
        command = self._commands.get(number)
        if kind == wire.START:
            self._start(number, *marshal.loads(body))
        elif kind == wire.MEASURE:
            self._send(wire.USE, body=wire.USAGE.pack(*watchdog.measure()))
        elif command is None:
            return
        elif kind == wire.KILL:
            kill_family(command.pid)
        elif kind == wire.CLOSE_INPUT:
            command.input_has_ended = True
        elif command.input_is_open and not command.input_has_ended:
            command.unsent += body

    def _start(
        self, number: int, text: bytes, variables: dict[bytes, bytes], with_input: bool
    ) -> None:
        try:
            command = Command(text, variables, self._settings["workdir"])
        except OSError as error:
            self._breach("memory" if error.errno == errno.ENOMEM else "processes")
            self._send(wire.EXIT, number, wire.STATUS.pack(wire.KILLED))
            return
        if self._breached:
            send_signal(_EVERYONE, signal.SIGKILL)
        command.input_has_ended = not with_input
        self._commands[number] = command
        for pipe, kind in ((command.stdout, wire.STDOUT), (command.stderr, wire.STDERR)):
            self._outputs[pipe] = kind, number
            self._poller.register(pipe, select.POLLIN)

    def _feed(self, command: Command) -> None:
        if not command.input_is_open:
            return
        try:
            if command.unsent:
                del command.unsent[: os.write(command.stdin, command.unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._close_input(command)
            return
        if command.unsent:
            self._poller.register(command.stdin, select.POLLOUT)
        elif command.input_has_ended:
            self._close_input(command)
        else:
            self._forget(command.stdin)

    def _close_input(self, command: Command) -> None:
        if command.input_is_open:
            command.input_is_open = False
            self._forget(command.stdin)
            os.close(command.stdin)

    def _forget(self, pipe: int) -> None:
        self._poller.register(pipe, 0)
        self._poller.unregister(pipe)

    def _forward(self, pipe: int) -> int:
        """Output that comes after its command has ended is read and dropped."""
        kind, number = self._outputs[pipe]
        try:
            data = os.read(pipe, wire.CHUNK)
        except BlockingIOError:
            return 0
        if not data:
            del self._outputs[pipe]
            self._forget(pipe)
            os.close(pipe)
        elif number in self._commands:
            self._send(kind, number, data)
        return len(data)

    def _reap(self) -> None:
        while True:
            try:
                pid, status = os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                return
            if pid == 0:
                return
            for number, command in list(self._commands.items()):
                if command.pid == pid:
                    self._finish(number, exit_status(status))

    def _finish(self, number: int, status: int) -> None:
        for pipe in [pipe for pipe, owner in self._outputs.items() if owner[1] == number]:
            # No more than the pipe held, for a background child may write on for ever.
            left = fcntl.fcntl(pipe, _GET_PIPE_SIZE)
            while left > 0:
                size = self._forward(pipe)
                left = left - size if size else 0
        self._close_input(self._commands.pop(number))
        if not self._breached and self._watchdog.kernel_killed():
            self._breach("memory")
        self._send(wire.EXIT, number, wire.STATUS.pack(status))
