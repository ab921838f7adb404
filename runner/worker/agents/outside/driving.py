"""Runs an agent's program with the prompt on its input, and tells it to go on if it quits."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.sandbox.base import Stream
from runner.worker.agents.brief import GO_ON, brief
from runner.worker.agents.failing import fail
from runner.worker.agents.options import ProgramOptions
from runner.worker.workbench import Workbench

INSIDE = "/assay-agent"
"""Where the sandbox shows an installed program."""
_TICK = 0.2
_LINE_LIMIT = 2**20
_KEPT = 2_000


@dataclass(frozen=True)
class Closing:
    """What a program's last event says."""

    fault: str = ""


@dataclass(frozen=True)
class Program:
    start: str
    resume: str
    variables: Mapping[str, str]
    closing: Callable[[Record], Closing | None] | None = None
    """Reads a line of its JSON output. Without it, what the program prints is recorded."""


class _Listener:
    """Keeps no more of the output than it takes to tell how the program ended."""

    def __init__(self, closing: Callable[[Record], Closing | None]) -> None:
        self.closing: Closing | None = None
        self.heard_at = time.monotonic()
        self.errors = b""
        self._read = closing
        self._partial = b""

    def on_output(self, stream: Stream, data: bytes) -> None:
        if stream == "stderr":
            self.errors = (self.errors + data)[-_KEPT:]
            return
        *lines, partial = (self._partial + data).split(b"\n")
        self._partial = partial[-_LINE_LIMIT:]
        for line in lines:
            event = loose.record(loose.parsed(line.decode(errors="replace")))
            self.closing = self._read(event) or self.closing
            self.heard_at = time.monotonic()


def drive(bench: Workbench, program: Program) -> str:
    """Returns the model's last words."""
    assert bench.gateway
    options = ProgramOptions.model_validate(bench.spec.options)
    run = _run_quietly if program.closing else _run_recorded
    fault = run(bench, program, program.start, brief(bench), options.grace)
    for _ in range(options.go_on):
        if fault:
            break
        calls = bench.gateway.calls_made
        prompt = f"{GO_ON} {bench.budget.describe()}"
        fault = run(bench, program, program.resume, prompt, options.grace)
        if bench.gateway.calls_made == calls:
            break
    if fault:
        fail(bench, fault)
    return bench.gateway.last_words


def _run_recorded(bench: Workbench, program: Program, command: str, prompt: str, _: float) -> str:
    call = bench.recorder.begin("agent", {"program": command})
    process = bench.sandbox.start(
        command, call.on_output, variables=program.variables, with_input=True
    )
    process.write(prompt.encode())
    process.close_input()
    status = process.wait()
    call.end(status)
    bench.check()
    return f"the program exited with status {status}" if status else ""


def _run_quietly(
    bench: Workbench, program: Program, command: str, prompt: str, grace: float
) -> str:
    """Its own account of its steps is not recorded, since the gateway has the true one."""
    assert program.closing
    listener = _Listener(program.closing)
    process = bench.sandbox.start(
        command, listener.on_output, variables=program.variables, with_input=True
    )
    process.write(prompt.encode())
    process.close_input()
    while (status := process.wait(_TICK)) is None:
        bench.check()
        if listener.closing and time.monotonic() - listener.heard_at > grace:
            process.kill()
            break
    bench.check()
    if listener.closing:
        return listener.closing.fault and f"the program failed: {listener.closing.fault[:300]}"
    printed = " ".join(listener.errors.decode(errors="replace").split())[-300:]
    return f"the program exited with status {status} and no result: {printed}".removesuffix(": ")
