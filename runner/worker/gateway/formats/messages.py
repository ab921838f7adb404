"""Anthropic Messages."""

from collections import defaultdict

from audit.events import ToolResult
from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.worker.gateway.formats.base import Kind, Step, called, count, said, with_text
from runner.worker.gateway.prices import Counts
from runner.worker.gateway.providers import Vendor

_ERRORS = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
}


class MessagesAssembler:
    def __init__(self) -> None:
        self.complete = False
        self._message: Record = {}
        self._blocks: dict[int | None, Record] = {}
        self._pieces: dict[int | None, dict[str, list[str]]] = {}

    def add(self, data: str) -> Kind:
        event = loose.record(loose.parsed(data))
        index = loose.integer(event.get("index"))
        match event.get("type"):
            case "message_start":
                self._message = loose.record(event.get("message"))
                return Kind.OPENING
            case "ping" | None:
                return Kind.IDLE
            case "content_block_start":
                self._blocks[index] = loose.record(event.get("content_block"))
                self._pieces[index] = defaultdict(list)
            case "content_block_delta" if index in self._blocks:
                for name, piece in loose.record(event.get("delta")).items():
                    if name != "type" and isinstance(piece, str):
                        self._pieces[index][name].append(piece)
            case "message_delta":
                reported = {k: v for k, v in loose.record(event.get("usage")).items() if v}
                usage = loose.record(self._message.get("usage")) | reported
                self._message |= {**loose.record(event.get("delta")), "usage": usage}
            case "message_stop":
                self.complete = True
                return Kind.LAST
            case "error":
                self._message["error"] = event.get("error")
                return Kind.ERROR
        return Kind.CONTENT

    @property
    def body(self) -> Record:
        return {**self._message, "content": [self._block(index) for index in self._blocks]}

    def _block(self, index: int | None) -> Record:
        block = dict(self._blocks[index])
        for name, pieces in self._pieces[index].items():
            text = "".join(pieces)
            if name == "partial_json":
                block["input"] = loose.arguments(text)
            else:
                block[name] = loose.string(block.get(name)) + text
        return block


class Messages:
    name = "messages"
    vendor: Vendor = "anthropic"
    path = "/v1/messages"
    conversation = "messages"
    answer = "content"

    def assembler(self) -> MessagesAssembler:
        return MessagesAssembler()

    def replied(self, body: Record) -> list[Record]:
        return [{"role": "assistant", "content": body.get("content")}]

    def is_models(self, turn: Record) -> bool:
        return turn.get("role") == "assistant"

    def steps(self, turn: Record) -> list[Step]:
        if turn.get("role") not in ("user", "assistant"):
            return []
        content = turn.get("content")
        blocks = [{"text": content}] if isinstance(content, str) else loose.records(content)
        return [step for block in blocks for step in self._steps(block, self.is_models(turn))]

    def _steps(self, block: Record, by_model: bool) -> list[Step]:
        kind = loose.string(block.get("type"))
        if kind.endswith("tool_use"):
            return [called(block.get("id"), block.get("name"), block.get("input"))]
        if kind.endswith("tool_result"):
            call = loose.identifier(block.get("tool_use_id"))
            code = 1 if block.get("is_error") else None
            return [ToolResult(call=call, text=loose.text(block.get("content")), exit_code=code)]
        if kind == "thinking":
            return said("thinking", block.get("thinking"))
        return said("agent" if by_model else "user", block)

    def counts(self, body: Record) -> Counts:
        usage = loose.record(body.get("usage"))
        # A compaction is billed, but is listed only among the iterations.
        extra = [i for i in loose.records(usage.get("iterations")) if i.get("type") != "message"]
        parts = [usage, *extra]
        written = sum(count(part, "cache_creation_input_tokens") for part in parts)
        return Counts(
            input=sum(count(part, "input_tokens") for part in parts),
            output=sum(count(part, "output_tokens") for part in parts),
            cache_read=sum(count(part, "cache_read_input_tokens") for part in parts),
            cache_write=written,
            cache_write_1h=min(
                written, count(usage.get("cache_creation"), "ephemeral_1h_input_tokens")
            ),
        )

    def with_notice(self, turn: Record, text: str) -> list[Record]:
        return [with_text(turn, text)]

    def error(self, status: int, message: str) -> Record:
        kind = _ERRORS.get(status, "api_error" if status >= 500 else "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message}}

    def broken(self, message: str) -> Record:
        return {"type": "error", "error": {"type": "overloaded_error", "message": message}}
