"""OpenAI Chat Completions, which most other servers speak too."""

from collections import defaultdict
from dataclasses import dataclass, field

from audit.events import ToolResult
from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.worker.gateway.formats.base import (
    Kind,
    Step,
    called,
    count,
    openai_error,
    said,
    with_text,
)
from runner.worker.gateway.prices import Counts
from runner.worker.gateway.providers import Vendor

_TEXTS = ("content", "refusal", "reasoning_content", "reasoning")


@dataclass
class _Call:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class _Choice:
    def __init__(self) -> None:
        self.finish: object = None
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._calls: dict[object, _Call] = defaultdict(_Call)

    def add(self, choice: Record) -> bool:
        """Whether the chunk held anything."""
        delta = loose.record(choice.get("delta"))
        self.finish = choice.get("finish_reason") or self.finish
        for name in _TEXTS:
            if text := loose.string(delta.get(name)):
                self._texts[name].append(text)
        for piece in loose.records(delta.get("tool_calls")):
            call = self._calls[loose.identifier(piece.get("index", piece.get("id")))]
            function = loose.record(piece.get("function"))
            call.id = call.id or loose.identifier(piece.get("id"))
            call.name = call.name or loose.string(function.get("name"))
            call.arguments.append(loose.string(function.get("arguments")))
        return bool(self.finish) or any(v for name, v in delta.items() if name != "role")

    @property
    def message(self) -> Record:
        message: Record = {name: "".join(pieces) for name, pieces in self._texts.items()}
        for call in self._calls.values():
            function = {"name": call.name, "arguments": "".join(call.arguments)}
            entry = {"id": call.id, "type": "function", "function": function}
            message.setdefault("tool_calls", []).append(entry)
        return {"role": "assistant", **message}


class ChatAssembler:
    def __init__(self) -> None:
        self._done = False
        self._head: Record = {}
        self._choices: dict[int | None, _Choice] = defaultdict(_Choice)

    def add(self, data: str) -> Kind:
        if not data:
            return Kind.IDLE
        if data == "[DONE]":
            self._done = True
            return Kind.LAST
        chunk = loose.record(loose.parsed(data))
        self._head |= {k: chunk[k] for k in ("id", "model", "usage", "error") if chunk.get(k)}
        if chunk.get("error"):
            return Kind.ERROR
        choices = loose.records(chunk.get("choices"))
        if chunk.get("usage") and not choices:
            return Kind.USAGE
        held = [self._choices[loose.integer(c.get("index"))].add(c) for c in choices]
        return Kind.CONTENT if any(held) else Kind.OPENING

    @property
    def complete(self) -> bool:
        """Some servers leave out the closing [DONE]."""
        return self._done or any(choice.finish for choice in self._choices.values())

    @property
    def body(self) -> Record:
        choices = [
            {"index": index, "message": choice.message, "finish_reason": choice.finish}
            for index, choice in self._choices.items()
        ]
        return {**self._head, "choices": choices}


class Chat:
    name = "chat"
    vendor: Vendor = "openai"
    path = "/chat/completions"
    conversation = "messages"
    answer = "choices"

    def assembler(self) -> ChatAssembler:
        return ChatAssembler()

    def replied(self, body: Record) -> list[Record]:
        messages = [loose.record(c.get("message")) for c in loose.records(body.get("choices"))]
        return [{**message, "role": "assistant"} for message in messages]

    def is_models(self, turn: Record) -> bool:
        return turn.get("role") == "assistant"

    def steps(self, turn: Record) -> list[Step]:
        content = turn.get("content")
        if turn.get("role") == "user":
            return said("user", content)
        if turn.get("role") == "tool":
            call = loose.identifier(turn.get("tool_call_id"))
            return [ToolResult(call=call, text=loose.text(content))]
        if not self.is_models(turn):
            return []
        steps = said("thinking", turn.get("reasoning_content") or turn.get("reasoning"))
        steps += said("agent", content or turn.get("refusal"))
        for entry in loose.records(turn.get("tool_calls")):
            function = loose.record(entry.get("function") or entry.get("custom"))
            arguments = function.get("arguments", function.get("input"))
            steps.append(called(entry.get("id"), function.get("name"), arguments))
        return steps

    def counts(self, body: Record) -> Counts:
        usage = loose.record(body.get("usage"))
        return openai_counts(usage, "prompt_tokens", "completion_tokens")

    def with_notice(self, turn: Record, text: str) -> list[Record]:
        # Not a turn of its own: many chat templates insist that roles take turns.
        return [with_text(turn, text)]

    def error(self, status: int, message: str) -> Record:
        return openai_error(status, message)

    def broken(self, message: str) -> Record:
        return openai_error(502, message)


def openai_counts(usage: Record, prompt_field: str, output_field: str) -> Counts:
    """OpenAI counts cached tokens as part of the prompt."""
    prompt, details = count(usage, prompt_field), usage.get(f"{prompt_field}_details")
    read = min(prompt, count(details, "cached_tokens"))
    written = min(prompt - read, count(details, "cache_write_tokens"))
    return Counts(prompt - read - written, count(usage, output_field), read, written)
