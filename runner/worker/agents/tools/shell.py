"""Commands, in the foreground and as long jobs."""

import threading
from contextlib import suppress

from pydantic import Field, JsonValue

from audit.events import ToolCall
from runner.sandbox.base import Process
from runner.worker.agents.tools.base import (
    COMMAND_VARIABLE,
    Desk,
    Job,
    Outcome,
    ShellText,
    Tool,
    finish,
)
from runner.worker.recording import Call
from tasks.errors import InfrastructureError

_IN_BASH = f'exec "$(command -v bash || echo sh)" -c "${COMMAND_VARIABLE}"'
_LONGEST_WAIT = 24 * 3600
_MOST_JOBS = 32


def _start(desk: Desk, command: str, record: Call) -> Process:
    variables = {COMMAND_VARIABLE: command}
    return desk.bench.sandbox.start(_IN_BASH, record.on_output, variables=variables)


class Bash(Tool):
    """Run a command, and get the start and the end of its output. Each call is a new shell in
    /workspace/repo. Use start_job for anything long."""

    name = "bash"
    command: ShellText
    timeout: float = Field(default=600, gt=0, description="Seconds until it is killed.")

    def run(self, desk: Desk, record: Call) -> Outcome:
        exit_code = finish(_start(desk, self.command, record), min(self.timeout, _LONGEST_WAIT))
        if exit_code is None:
            return Outcome(f"[Killed after {self.timeout:g} seconds.]", None)
        return Outcome(f"[Exit status {exit_code}.]" if exit_code else "", exit_code)


class StartJob(Tool):
    """Start a long command in the background, and get its job number at once."""

    name = "start_job"
    command: ShellText

    def as_recorded(self, call: ToolCall) -> ToolCall:
        arguments: dict[str, JsonValue] = {"command": self.command, "background": True}
        return ToolCall(call=call.call, tool=Bash.name, arguments=arguments)

    def run(self, desk: Desk, record: Call) -> Outcome:
        if len(desk.jobs) >= _MOST_JOBS:
            numbers = ", ".join(map(str, desk.jobs))
            return Outcome(f"There are too many jobs. Check or stop some first: {numbers}.", 1)
        job = Job(_start(desk, self.command, record), record)
        threading.Thread(target=_record_the_end, args=[job], daemon=True).start()
        desk.jobs_started += 1
        desk.jobs[desk.jobs_started] = job
        return Outcome(f"Started job {desk.jobs_started}.", goes_on=True)


def _record_the_end(job: Job) -> None:
    # A sandbox that has failed is reported by the agent's next command.
    with suppress(InfrastructureError):
        job.record.end(job.process.wait())


class CheckJob(Tool):
    """Get a job's state and output. Wait for it here, rather than ask again and again."""

    name = "check_job"
    job: int
    wait: float = Field(default=0, ge=0, description="Seconds to wait for it to end.")

    def run(self, desk: Desk, record: Call) -> Outcome:
        if self.job not in desk.jobs:
            return _no_job(desk)
        job = desk.jobs[self.job]
        exit_code = job.process.wait(min(self.wait, _LONGEST_WAIT))
        state = "is still running"
        if exit_code is not None:
            state = f"ended with status {exit_code}"
            del desk.jobs[self.job]
        return Outcome(f"{job.record.output}\n[Job {self.job} {state}.]".lstrip())


class StopJob(Tool):
    """Kill a job."""

    name = "stop_job"
    job: int

    def run(self, desk: Desk, record: Call) -> Outcome:
        if self.job not in desk.jobs:
            return _no_job(desk)
        finish(desk.jobs.pop(self.job).process, 0)
        return Outcome(f"Stopped job {self.job}.")


def _no_job(desk: Desk) -> Outcome:
    numbers = ", ".join(map(str, desk.jobs)) or "none"
    return Outcome(f"There is no such job. Jobs that have not been seen to end: {numbers}.", 1)
