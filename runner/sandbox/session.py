"""The host's end of a sandbox: it talks to init, whichever backend started it."""

import itertools
import marshal
import os
import queue
import socket
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from runner.files import remove_tree
from runner.sandbox import shell
from runner.sandbox.base import Breach, Mount, OnOutput, SandboxSpec, Stream, Use
from runner.sandbox.inside import wire
from tasks.errors import InfrastructureError

START_SECONDS = 60
MEASURE_SECONDS = 5
_STREAMS: dict[int, Stream] = {wire.STDOUT: "stdout", wire.STDERR: "stderr"}
_BREACHES: dict[bytes, Breach] = {b"memory": "memory", b"disk": "disk", b"processes": "processes"}


class Enclosure(Protocol):
    """What holds init: a launcher process, or a container."""

    def ending(self) -> tuple[int, str]:
        """Wait for init's end. Its status (`wire.KILLED` if it is unknown), and its last words."""

    def destroy(self) -> None:
        """Return only once no process of the sandbox is left."""


def message(kind: int, value: object, number: int = 0) -> bytes:
    # Version 2 is read by every Python that an image may have.
    return wire.frame(kind, number, marshal.dumps(value, 2))  # type: ignore[arg-type]


class RemoteProcess:
    def __init__(self, number: int, on_output: OnOutput, outbox: queue.SimpleQueue[bytes]) -> None:
        self._number = number
        self._on_output = on_output
        self._outbox = outbox
        self._ended = threading.Event()
        self._status: int | None = None
        self._error: Exception | None = None

    def write(self, data: bytes) -> None:
        self._send(wire.INPUT, data)

    def close_input(self) -> None:
        self._send(wire.CLOSE_INPUT)

    def kill(self) -> None:
        self._send(wire.KILL)

    def wait(self, timeout: float | None = None) -> int | None:
        if not self._ended.wait(timeout and min(timeout, threading.TIMEOUT_MAX)):
            return None
        if self._error:
            raise self._error
        return self._status

    def deliver(self, stream: Stream, data: bytes) -> None:
        if self._error:
            return
        try:
            self._on_output(stream, data)
        except Exception as error:
            self._error = error
            self.kill()

    def end(self, status: int, error: Exception | None = None) -> None:
        self._status = status
        self._error = self._error or error
        self._ended.set()

    def _send(self, kind: int, body: bytes = b"") -> None:
        if not self._ended.is_set():
            self._outbox.put(wire.frame(kind, self._number, body))


class Session:
    def __init__(
        self,
        spec: SandboxSpec,
        mounts: list[Mount],
        variables: Mapping[str, str],
        channel: socket.socket,
        enclosure: Enclosure,
    ) -> None:
        self.breach: Breach | None = None
        self._scratch: Path = spec.scratch
        self._variables = variables
        self._channel = channel
        self._enclosure = enclosure
        self._lock = threading.Lock()
        self._closing = threading.Lock()
        self._closed = False
        self._failure: InfrastructureError | None = None
        self._numbers = itertools.count(1)
        self._running: dict[int, RemoteProcess] = {}
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._use = Use(0.0, 0)
        self._measured = threading.Event()
        self._shells: shell.Server | None = None
        self._configure(spec, mounts)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._reader.start()
        self._writer.start()

    def start(
        self,
        command: str,
        on_output: OnOutput,
        *,
        variables: Mapping[str, str] | None = None,
        with_input: bool = False,
    ) -> RemoteProcess:
        merged = {**self._variables, **(variables or {})}
        encoded = {os.fsencode(name): os.fsencode(value) for name, value in merged.items()}
        request = command.encode(errors="replace"), encoded, with_input
        with self._lock:
            if self._failure or self._closed:
                raise self._failure or InfrastructureError("The sandbox is closed.")
            number = next(self._numbers)
            process = RemoteProcess(number, on_output, self._outbox)
            if self.breach:
                process.end(wire.KILLED)
            else:
                self._running[number] = process
                self._outbox.put(message(wire.START, request, number))
        return process

    def use(self) -> Use:
        """The last reading, if init is gone or too busy to give a new one."""
        self._measured.clear()
        if self._reader.is_alive() and threading.current_thread() is not self._reader:
            self._outbox.put(wire.frame(wire.MEASURE))
            self._measured.wait(MEASURE_SECONDS)
        return self._use

    def shell_command(self) -> list[str]:
        with self._lock:
            self._shells = self._shells or shell.Server(self, self._scratch / "shell.sock")
            return self._shells.command

    def close(self) -> None:
        with self._closing:
            if self._closed:
                return
            with self._lock:
                self._closed = True
            if self._shells:
                self._shells.close()
            with suppress(OSError):
                self._channel.shutdown(socket.SHUT_RDWR)
            self._outbox.put(b"")
            try:
                self._enclosure.destroy()
            finally:
                remove_tree(self._scratch)
        self._writer.join()
        if threading.current_thread() is not self._reader:
            self._reader.join()
        self._channel.close()

    def _configure(self, spec: SandboxSpec, mounts: list[Mount]) -> None:
        settings = {
            "limits": vars(spec.limits),
            "writable": [mount.target for mount in mounts if mount.writable],
            "mounts": [mount.target for mount in mounts],
            "workdir": spec.workdir,
            "ports": dict(spec.ports),
        }
        self._channel.settimeout(START_SECONDS)
        with suppress(OSError):
            self._channel.sendall(message(wire.CONFIGURE, settings))
            if self._channel.recv(wire.HEADER.size) == wire.frame(wire.READY):
                self._channel.settimeout(None)
                return
        self._channel.close()
        reason = self._enclosure.ending()[1] or "its first process gave no answer"
        raise InfrastructureError(f"The sandbox could not start: {reason}")

    def _write(self) -> None:
        with suppress(OSError):
            for data in iter(self._outbox.get, b""):
                self._channel.sendall(data)

    def _read(self) -> None:
        with suppress(OSError), self._channel.makefile("rb") as stream:
            while len(header := stream.read(wire.HEADER.size)) == wire.HEADER.size:
                kind, number, size = wire.HEADER.unpack(header)
                body = stream.read(min(size, wire.CHUNK))
                if len(body) != size:
                    break
                self._handle(kind, number, body)
        self._end()

    def _handle(self, kind: int, number: int, body: bytes) -> None:
        if kind in _STREAMS:
            self._running[number].deliver(_STREAMS[kind], body)
        elif kind == wire.EXIT:
            self._running.pop(number).end(wire.STATUS.unpack(body)[0])
        elif kind == wire.BREACH:
            self.breach = self.breach or _BREACHES[body]
        elif kind == wire.USE:
            cpu_seconds, memory = wire.USAGE.unpack(body)
            self._use = Use(max(cpu_seconds, self._use.cpu_seconds), memory)
            self._measured.set()

    def _end(self) -> None:
        if not self._closed and not self.breach:
            self._assign_blame(*self._enclosure.ending())
        with self._lock:
            for process in self._running.values():
                process.end(wire.KILLED, self._failure)
            self._running.clear()
        self._measured.set()

    def _assign_blame(self, status: int, last_words: str) -> None:
        """Only the outside can send init SIGKILL. Any other death is due to the code inside."""
        if self._closed:
            return
        if status == wire.KILLED:
            reason = f"The sandbox was killed from outside. {last_words}"
            self._failure = InfrastructureError(reason.strip())
        else:
            self.breach = "memory" if status == wire.OUT_OF_MEMORY else "processes"
