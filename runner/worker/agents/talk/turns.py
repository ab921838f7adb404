"""A conversation, in no provider's format."""

import json
from dataclasses import dataclass, field

from audit.events import ToolCall
from audit.transcripts.loose import Record


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: Record


@dataclass(frozen=True)
class Reply:
    text: str
    calls: list[ToolCall]
    cut_short: bool = False
    native: list[Record] = field(default_factory=list)
    """The reply as it came, with the model's reasoning, where it is fit to be sent back."""


@dataclass(frozen=True)
class Answer:
    call: str
    text: str
    failed: bool = False


@dataclass(frozen=True)
class Round:
    """A reply, and what the model is told next: an answer to each call, or else a note."""

    reply: Reply
    answers: list[Answer] = field(default_factory=list)
    note: str = ""

    @property
    def size(self) -> int:
        """In characters."""
        reply = self.reply
        made = json.dumps(reply.native or [reply.text, [call.arguments for call in reply.calls]])
        return len(made) + len(self.note) + sum(len(a.text) for a in self.answers)


@dataclass(frozen=True)
class Prompt:
    system: str
    opening: str
    rounds: list[Round] = field(default_factory=list)
    tools: list[ToolSpec] = field(default_factory=list)
