"""Recording calls and what they print, in bounded memory and bounded space."""

import codecs
import itertools
import threading
import time
from collections.abc import Callable

from pydantic import JsonValue

from audit.events import Event, Output, ToolCall, ToolResult
from runner.sandbox.base import Stream

BURST = 64 * 2**20
"""Characters that a run may record at once. The allowance refills by `REFILL` a second."""
REFILL = 2048
EDGE = 8 * 1024
"""However much is cut, each call keeps this much of its end."""
_BATCH = 64 * 1024
_PATIENCE = 1.0


class Recorder:
    def __init__(self, emit: Callable[[Event], None]) -> None:
        self.emit = emit
        self._numbers = itertools.count(1)
        self._open: set[Call] = set()
        self._lock = threading.Lock()
        self._started = time.monotonic()
        self._recorded = 0

    def begin(self, tool: str, arguments: dict[str, JsonValue]) -> "Call":
        call = Call(self, f"{tool}-{next(self._numbers)}")
        self.emit(ToolCall(call=call.id, tool=tool, arguments=arguments))
        self._open.add(call)
        return call

    def flush(self) -> None:
        for call in list(self._open):
            call.flush()

    def end_all(self) -> None:
        for call in list(self._open):
            call.end(None)

    def allows(self, length: int) -> bool:
        with self._lock:
            if self._recorded + length > BURST + REFILL * (time.monotonic() - self._started):
                return False
            self._recorded += length
            return True

    def forget(self, call: "Call") -> None:
        self._open.discard(call)


class Call:
    def __init__(self, recorder: Recorder, call_id: str) -> None:
        self.id = call_id
        self._recorder = recorder
        self._started = self._written_at = time.monotonic()
        self._lock = threading.Lock()
        decoder = codecs.getincrementaldecoder("utf-8")
        self._decoders = {stream: decoder("replace") for stream in ("stdout", "stderr")}
        self._pending = self._head = self._tail = ""
        self._length = self._cut = 0
        self._ended = False

    @property
    def output(self) -> str:
        """The start and the end of what it printed."""
        with self._lock:
            cut = self._length - len(self._head) - len(self._tail)
            return self._head + ("\n" + _marker(cut) if cut else "") + self._tail

    def on_output(self, stream: Stream, data: bytes) -> None:
        with self._lock:
            self._add(self._decoders[stream].decode(data))
            if len(self._pending) >= _BATCH:
                self._write(self._pending.rfind("\n") + 1 or len(self._pending))

    def flush(self) -> None:
        """Record whole lines now, and part of a line once it has waited."""
        with self._lock:
            waited = time.monotonic() - self._written_at > _PATIENCE
            self._write(self._pending.rfind("\n") + 1 or (len(self._pending) if waited else 0))

    def end(self, exit_code: int | None, text: str = "") -> None:
        with self._lock:
            if self._ended:
                return
            for decoder in self._decoders.values():
                self._add(decoder.decode(b"", final=True))
            self._write(len(self._pending))
            self._record(len(self._pending))
            self._ended = True
            self._recorder.forget(self)
        seconds = time.monotonic() - self._started
        self._recorder.emit(
            ToolResult(call=self.id, text=text, exit_code=exit_code, seconds=seconds)
        )

    def _add(self, text: str) -> None:
        if self._ended:
            return
        if not self._pending:
            self._written_at = time.monotonic()
        room = EDGE - len(self._head)
        self._head += text[:room]
        self._tail = (self._tail + text[room:])[-EDGE:]
        self._length += len(text)
        self._pending += text

    def _write(self, length: int) -> None:
        if length and self._recorder.allows(length):
            self._record(length)
        elif length:
            self._cut += max(0, len(self._pending) - EDGE)
            self._pending = self._pending[-EDGE:]

    def _record(self, length: int) -> None:
        text = (_marker(self._cut) if self._cut else "") + self._pending[:length]
        self._pending, self._cut = self._pending[length:], 0
        self._written_at = time.monotonic()
        if text:
            self._recorder.emit(Output(call=self.id, text=text))


def _marker(cut: int) -> str:
    return f"[assay cut {cut:,} characters of output here]\n"
