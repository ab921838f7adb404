"""What a tool is. Its docstring and fields are what the model reads."""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict

from audit.events import ToolCall
from runner.sandbox.base import Process
from runner.worker.agents.talk.turns import ToolSpec
from runner.worker.recording import Call
from runner.worker.workbench import Workbench

# The kernel takes 128 KB in one argument, and quoting makes it longer.
_ARGUMENT_LIMIT = 100_000
COMMAND_VARIABLE = "ASSAY_COMMAND"
"""Holds a model's command, and so marks each process that came from one."""
_KILL_STRAYS = f"kill -9 $(grep -ls {COMMAND_VARIABLE}= /proc/[0-9]*/environ | cut -d/ -f3)"


def _fit_for_a_shell(text: str) -> str:
    if "\0" in text or len(text.encode()) > _ARGUMENT_LIMIT:
        raise ValueError("must be under 100 KB, with no NUL. Put long text in a file.")
    return text


ShellText = Annotated[str, AfterValidator(_fit_for_a_shell)]


@dataclass(frozen=True)
class Outcome:
    text: str = ""
    exit_code: int | None = 0
    goes_on: bool = False
    """The call's record stays open, for a job to end."""


@dataclass(frozen=True)
class Job:
    process: Process
    record: Call


@dataclass
class Desk:
    """What the tools of one agent share."""

    bench: Workbench
    jobs: dict[int, Job] = field(default_factory=dict)
    jobs_started: int = 0

    def stop_jobs(self) -> None:
        """Also what a command left running behind it, which would write into later work."""
        for job in self.jobs.values():
            job.process.kill()
            job.process.wait()
        self.jobs.clear()
        finish(self.bench.sandbox.start(_KILL_STRAYS, lambda *_: None), 30)


class Tool(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    name: ClassVar[str]

    @classmethod
    def spec(cls) -> ToolSpec:
        schema = cls.model_json_schema()
        for described in schema["properties"].values():
            del described["title"]
        del schema["title"]
        return ToolSpec(cls.name, " ".join(schema.pop("description").split()), schema)

    def as_recorded(self, call: ToolCall) -> ToolCall:
        return call

    def run(self, desk: Desk, record: Call) -> Outcome:
        raise NotImplementedError


def finish(process: Process, timeout: float) -> int | None:
    """Its exit status, or None if it had to be killed."""
    exit_code = process.wait(timeout)
    if exit_code is None:
        process.kill()
        process.wait()
    return exit_code
