"""What the gateway needs to know about a wire format. Nothing in a body is trusted to be there."""

from enum import Enum, auto
from typing import Literal, Protocol

from audit.events import Message, ToolCall, ToolResult
from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.worker.gateway.prices import Counts
from runner.worker.gateway.providers import Vendor
from runner.worker.gateway.sizes import recordable

Step = Message | ToolCall | ToolResult


class Kind(Enum):
    """What one event of a stream means to the client."""

    OPENING = auto()
    """It says nothing yet, so another attempt can still take over the stream."""
    IDLE = auto()
    """It only keeps the connection alive."""
    CONTENT = auto()
    USAGE = auto()
    """It holds only the counts, which a client gets only if it asked."""
    LAST = auto()
    ERROR = auto()


class Assembler(Protocol):
    """Builds, from a stream, the body that the same request would have got unstreamed."""

    def add(self, data: str) -> Kind: ...

    @property
    def body(self) -> Record: ...

    @property
    def complete(self) -> bool: ...


class Format(Protocol):
    name: str
    vendor: Vendor
    path: str
    """Under the provider's base URL."""
    conversation: str
    """The field of a request that lists the turns."""
    answer: str
    """The field of a reply that lists what the model made."""

    def assembler(self) -> Assembler: ...

    def replied(self, body: Record) -> list[Record]:
        """A reply, as the turns that it adds to the conversation."""

    def is_models(self, turn: Record) -> bool: ...

    def steps(self, turn: Record) -> list[Step]: ...

    def counts(self, body: Record) -> Counts: ...

    def with_notice(self, turn: Record, text: str) -> list[Record]:
        """What stands in for a turn of the user or a tool, so that the model also reads `text`."""

    def error(self, status: int, message: str) -> Record: ...

    def broken(self, message: str) -> Record:
        """The event that ends a stream, and tells a client to try again."""


def count(usage: object, name: str) -> int:
    return max(0, loose.total(usage, name))


def said(role: Literal["user", "agent", "thinking"], content: object) -> list[Step]:
    text = loose.text(content)
    return [Message(role=role, text=recordable(text))] if text.strip() else []


def called(call: object, tool: object, arguments: object) -> ToolCall:
    return ToolCall(
        call=recordable(loose.identifier(call)),
        tool=recordable(loose.string(tool)),
        arguments=recordable(loose.arguments(arguments)),
    )


def with_text(turn: Record, text: str) -> Record:
    """A copy of a message whose content is a string or a list of blocks, with `text` last."""
    content = turn.get("content")
    if isinstance(content, list):
        return {**turn, "content": [*content, {"type": "text", "text": text}]}
    return {**turn, "content": f"{loose.string(content)}\n\n{text}"}


def openai_error(status: int, message: str) -> Record:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}
