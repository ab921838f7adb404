"""The typed events of a run's journal. The field `type` picks the class."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

Owner = Literal["agent", "budget", "user", "task", "infrastructure"]
Stage = Literal["work", "predict"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Ending(Record):
    owner: Owner
    reason: str


class Started(Record):
    """The first event: what it would take to repeat the run."""

    type: Literal["started"] = "started"
    run: str
    assay_version: str
    hostname: str
    hardware: dict[str, JsonValue] = {}


class AgentStarted(Record):
    type: Literal["agent_started"] = "agent_started"
    name: str
    version: str
    skills: dict[str, str] = {}
    """The content hash of each skill, by name."""


class StageStarted(Record):
    type: Literal["stage_started"] = "stage_started"
    stage: Stage


class Message(Record):
    """Prose. The role `assay` is the harness speaking: a warning, or a note on the run."""

    type: Literal["message"] = "message"
    role: Literal["user", "agent", "thinking", "assay"]
    text: str


class ToolCall(Record):
    """A shell command is the tool `bash` with the argument `command`."""

    type: Literal["tool_call"] = "tool_call"
    call: str
    tool: str
    arguments: dict[str, JsonValue]


class Output(Record):
    """A piece of what a call printed, recorded as it came."""

    type: Literal["output"] = "output"
    call: str
    text: str


class ToolResult(Record):
    """The end of a call. `text` is whatever was not already recorded as output."""

    type: Literal["tool_result"] = "tool_result"
    call: str
    text: str = ""
    exit_code: int | None = None
    seconds: float | None = None


class Validated(Record):
    """A score that assay measured itself on val/, or why there is none."""

    type: Literal["validated"] = "validated"
    score: float | None
    reason: str = ""
    metrics: dict[str, float] = {}
    snapshot: str


class Submitted(Record):
    type: Literal["submitted"] = "submitted"
    snapshot: str


class Node(Record):
    """A node of a solution tree. A later event with the same `node` replaces the earlier."""

    type: Literal["node"] = "node"
    node: str
    parent: str | None
    action: str
    state: Literal["working", "valid", "broken"]
    score: float | None = None
    summary: str = ""
    snapshot: str | None = None


class Usage(Record):
    """What one model request used. `cost` is in US dollars, and None where no price is known."""

    type: Literal["usage"] = "usage"
    model: str
    """The model as the provider says it served it."""
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost: float | None = None
    waited: float = 0.0
    """Seconds lost to the provider's errors and rate limits."""

    @property
    def tokens(self) -> int:
        cached = self.cache_read_tokens + self.cache_write_tokens
        return self.input_tokens + self.output_tokens + cached


class Piece(Record):
    """A field of a request's body, or with `turn`, one item of that field's list."""

    field: str
    turn: bool
    value: JsonValue


class Copied(Record):
    """The pieces from `start` to before `stop` in the base request."""

    start: int
    stop: int


class Request(Record):
    """A body as the provider got it, written as its difference from the request `base`."""

    type: Literal["request"] = "request"
    number: int
    path: str
    base: int | None
    parts: list[Copied | Piece]


class Response(Record):
    """One answer to a request. A stream is put together into the body that it spelled out."""

    type: Literal["response"] = "response"
    request: int
    status: int
    body: dict[str, JsonValue]


class GpuReading(Record):
    """A field that the device does not report is None, never zero."""

    uuid: str
    index: int
    name: str
    utilisation: float | None = None
    """From 0 to 1."""
    memory_used: int | None = None
    memory_total: int | None = None
    temperature: float | None = None


class Telemetry(Record):
    """The work sandbox as the worker saw it from outside."""

    type: Literal["telemetry"] = "telemetry"
    cpu_seconds: float
    """Used since the sandbox started."""
    memory: int
    gpus: list[GpuReading] = []


class Touched(Record):
    """A person opened a shell in the live sandbox."""

    type: Literal["touched"] = "touched"
    who: str


class WorkEnded(Record):
    """The work is safe on disk in `snapshot`. No later fault repeats it."""

    type: Literal["work_ended"] = "work_ended"
    ending: Ending
    snapshot: str | None
    """The one to score: the last that was submitted, or else `final`."""
    final: str | None = None
    """The workspace as the agent left it."""
    message: str = ""
    """The agent's final message."""
    seconds: float


class Finished(Record):
    """The last event. With `predicted`, the run's output folder holds something to score."""

    type: Literal["finished"] = "finished"
    ending: Ending
    predicted: bool
    output_hash: str | None = None


Event = Annotated[
    Started
    | AgentStarted
    | StageStarted
    | Message
    | ToolCall
    | Output
    | ToolResult
    | Validated
    | Submitted
    | Node
    | Usage
    | Request
    | Response
    | Telemetry
    | Touched
    | WorkEnded
    | Finished,
    Field(discriminator="type"),
]


class Entry(Record):
    """One line of a journal: an event, its number from 1, and its Unix time."""

    seq: int
    time: float
    event: Event
