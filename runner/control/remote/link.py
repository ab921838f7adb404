"""One open connection to a host's service. It is opened again when needed."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any

from runner.control.launchers import HostUnreachable
from runner.control.remote import access, installing
from runner.host.options import HostOptions
from runner.host.wire import GREETING, LinkLost, Wire
from tasks.errors import BadInput, InfrastructureError

_NOT_INSTALLED = 97
# The service leaves after a longer silence than this.
_STALE = 60

Stream = Callable[[IO[bytes]], object]


class Link:
    def __init__(self, options: HostOptions, progress: Callable[[str], None] = lambda _: None):
        self._options, self._progress = options, progress
        self._opened = ExitStack()
        self._wire: Wire | None = None
        self._errors: IO[bytes]
        self._used = 0.0

    def __enter__(self) -> "Link":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def ask(
        self, name: str, up: Stream | None = None, down: Stream | None = None, /, **arguments: Any
    ) -> Any:
        """Call a method of the service. `up` writes its stream, or `down` reads it."""
        with self._talking() as wire:
            stream = "up" if up else "down" if down else None
            wire.send({"name": name, "arguments": arguments, "stream": stream})
            if up:
                with wire.sending() as outgoing:
                    up(outgoing)
            elif down:
                with wire.receiving() as incoming:
                    down(incoming)
            answer = wire.receive()
        if "unreachable" in answer:
            raise HostUnreachable(answer["unreachable"])
        if "refused" in answer:
            raise BadInput(answer["refused"])
        if "failed" in answer:
            raise InfrastructureError(answer["failed"])
        return answer["value"]

    def close(self) -> None:
        self._wire = None
        self._opened.close()

    @contextmanager
    def _talking(self) -> Iterator[Wire]:
        """After any fault in mid-message the line is out of step, so it is closed."""
        if time.monotonic() - self._used > _STALE:
            self.close()
        try:
            if self._wire is None and not self._open():
                installing.install(self._options, self._progress)
                self._open()
            if self._wire is None:
                raise InfrastructureError("The worker is not on the host, though it was copied.")
            yield self._wire
            self._used = time.monotonic()
        except LinkLost:
            error = access.unreachable(self._errors)
            self.close()
            raise error from None
        except BaseException:
            self.close()
            raise

    def _open(self) -> bool:
        """False if this version of the worker is not there."""
        self.close()
        self._errors = self._opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        script = installing.service_script(self._options, _NOT_INSTALLED)
        command = access.command_line(self._options, script)
        process = access.start(command, subprocess.PIPE, self._errors)
        self._opened.callback(_end, process)
        assert process.stdin is not None and process.stdout is not None
        # Whatever the user's login files print comes before the greeting.
        if GREETING not in process.stdout:
            if process.wait() == _NOT_INSTALLED:
                return False
            raise LinkLost
        self._wire = Wire(process.stdout, process.stdin)
        self._wire.send(self._options.model_dump(mode="json"))
        self._wire.receive()
        return True


def _end(process: "subprocess.Popen[bytes]") -> None:
    for pipe in (process.stdin, process.stdout):
        with suppress(OSError):
            if pipe:
                pipe.close()
    try:
        process.wait(2)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
