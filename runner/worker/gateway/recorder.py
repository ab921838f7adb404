"""Writes exchanges to the journal, and the steps that they show.

The model's words and calls are taken from the provider's reply, which the agent cannot alter.
A call's result is what the agent sent back to the model.
"""

import re
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count, takewhile

from audit.events import Event, Message, Response, ToolCall, ToolResult
from audit.transcripts import loose
from audit.transcripts.clip import clip
from audit.transcripts.loose import Record
from runner.worker.gateway.deltas import Deltas
from runner.worker.gateway.formats.base import Format, Step
from runner.worker.gateway.sizes import recordable

_SHELLS = {"Bash": "command", "exec_command": "cmd", "shell_command": "command"}
_EXIT_CODE = re.compile(
    r'(?:\AExit code:? |^Process exited with code |"exit_code":)(-?\d{1,3})\b', re.M
)
# What Claude Code and Codex add to each prompt for themselves. The request's record has it.
_BOILERPLATE = ("<system-reminder>", "<environment_context>")
_KEPT_OF_A_REPLY = ("id", "model", "status", "stop_reason", "usage", "error")
_HEAD_START = 0.05
_MOST_OPEN_CALLS = 1_000
_MOST_REFUSALS = 100


@dataclass(frozen=True)
class Asked:
    wire: Format
    sent: Record
    """The body, as the provider got it."""
    turns: list[Record]
    """The conversation, as the agent gave it."""
    notices: list[Message]
    with_tools: bool
    """False where the worker runs the tools, and so records them at first hand."""


class ExchangeRecorder:
    """One thread does the writing, in order, while the provider is still thinking."""

    def __init__(self, emit: Callable[[Event], None]) -> None:
        self.last_words = ""
        self.calls_made = 0
        self._emit = emit
        self._writer = ThreadPoolExecutor(1, "recorder")
        self._deltas = Deltas()
        self._open_calls: dict[str, tuple[str, float]] = {}
        self._prompts: deque[int] = deque(maxlen=64)
        self._refusals = count(1)

    def request(self, asked: Asked, answered: threading.Event) -> Future[int]:
        """Gives the request's number. It keeps out of the way while the request is being sent."""
        self._writer.submit(answered.wait, _HEAD_START)
        return self._writer.submit(self._request, asked)

    def response(self, asked: Asked, number: int, status: int, body: Record) -> None:
        self._writer.submit(self._response, asked, number, status, body).result()

    def note(self, text: str) -> None:
        self._writer.submit(self._emit, Message(role="assay", text=text)).result()

    def refusal(self, message: str) -> None:
        if next(self._refusals) <= _MOST_REFUSALS:
            self.note(f"The gateway refused a request. {message}")

    def close(self) -> None:
        self._writer.shutdown()
        for name, _ in self._open_calls.values():
            self._emit(ToolResult(call=name, text="[No result was sent to the model.]"))

    def _request(self, asked: Asked) -> int:
        wire = asked.wire
        newest = takewhile(lambda turn: not wire.is_models(turn), reversed(asked.turns))
        steps = [step for turn in reversed(list(newest)) for step in wire.steps(turn)]
        for step in steps:
            if isinstance(step, ToolResult):
                self._result(step)
        self._prompt(steps, len(asked.turns))
        for notice in asked.notices:
            self._emit(notice)
        request = self._deltas.encode(wire.path, asked.sent, wire.conversation)
        self._emit(request)
        return request.number

    def _prompt(self, steps: list[Step], position: int) -> None:
        texts = [step.text for step in steps if isinstance(step, Message)]
        text = "\n\n".join(text for text in texts if not text.startswith(_BOILERPLATE))
        # The same words at the same place are a second try at one request.
        if text and (prompt := hash((text, position))) not in self._prompts:
            self._prompts.append(prompt)
            self._emit(Message(role="user", text=clip(text)))

    def _response(self, asked: Asked, number: int, status: int, body: Record) -> None:
        wire = asked.wire
        kept = {name: body[name] for name in (*_KEPT_OF_A_REPLY, wire.answer) if body.get(name)}
        self._emit(Response(request=number, status=status, body=recordable(kept)))
        steps = [step for turn in wire.replied(body) for step in wire.steps(turn)]
        words = [s.text for s in steps if isinstance(s, Message) and s.role == "agent"]
        if words and not any(isinstance(step, ToolCall) for step in steps):
            self.last_words = words[-1]
        for step in steps:
            if isinstance(step, Message):
                self._emit(step)
            elif isinstance(step, ToolResult):
                self._result(step)
            elif asked.with_tools:
                self._call(step)

    def _call(self, call: ToolCall) -> None:
        # Some servers number their calls afresh in each reply.
        self.calls_made += 1
        name = f"model-{self.calls_made}"
        self._open_calls[call.call] = name, time.monotonic()
        if len(self._open_calls) > _MOST_OPEN_CALLS:
            del self._open_calls[next(iter(self._open_calls))]
        tool, arguments = call.tool, dict(call.arguments)
        if loose.string(arguments.get(_SHELLS.get(tool, ""))):
            tool, arguments["command"] = "bash", arguments.pop(_SHELLS[tool])
        self._emit(ToolCall(call=name, tool=tool, arguments=arguments))

    def _result(self, result: ToolResult) -> None:
        if result.call not in self._open_calls:
            return
        name, began = self._open_calls.pop(result.call)
        stated = _EXIT_CODE.search(result.text[:300])
        code = int(stated[1]) if stated else result.exit_code
        seconds = round(time.monotonic() - began, 3)
        self._emit(ToolResult(call=name, text=clip(result.text), exit_code=code, seconds=seconds))
