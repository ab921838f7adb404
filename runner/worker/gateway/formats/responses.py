"""OpenAI Responses."""

from audit.events import ToolResult
from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.worker.gateway.formats.base import Kind, Step, called, openai_error, said
from runner.worker.gateway.formats.chat import openai_counts
from runner.worker.gateway.prices import Counts
from runner.worker.gateway.providers import Vendor


class ResponsesAssembler:
    def __init__(self) -> None:
        self.complete = False
        self._response: Record = {}
        self._done: list[Record] = []
        self._unfinished: list[str] = []

    def add(self, data: str) -> Kind:
        event = loose.record(loose.parsed(data))
        self._response |= loose.record(event.get("response"))
        match event.get("type"):
            case "response.created" | "response.in_progress":
                return Kind.OPENING
            case "keepalive" | None:
                return Kind.IDLE
            case "response.output_item.done":
                self._done.append(loose.record(event.get("item")))
                self._unfinished.clear()
            case "response.completed" | "response.incomplete":
                self.complete = True
                return Kind.LAST
            case "response.failed":
                return Kind.ERROR
            case "error":
                self._response["error"] = event.get("error") or event
                return Kind.ERROR
            case _:
                self._unfinished.append(loose.string(event.get("delta")))
        return Kind.CONTENT

    @property
    def body(self) -> Record:
        output = loose.records(self._response.get("output")) or self._done
        if not self.complete and (text := "".join(self._unfinished)):
            output = [*output, {"type": "message", "role": "assistant", "content": text}]
        return {**self._response, "output": output}


class Responses:
    name = "responses"
    vendor: Vendor = "openai"
    path = "/responses"
    conversation = "input"
    answer = "output"

    def assembler(self) -> ResponsesAssembler:
        return ResponsesAssembler()

    def replied(self, body: Record) -> list[Record]:
        return loose.records(body.get("output"))

    def is_models(self, turn: Record) -> bool:
        kind = loose.string(turn.get("type"))
        return turn.get("role") == "assistant" or kind == "reasoning" or kind.endswith("_call")

    def steps(self, turn: Record) -> list[Step]:
        kind = loose.string(turn.get("type"))
        call = turn.get("call_id") or turn.get("id")
        if kind == "reasoning":
            return said("thinking", turn.get("summary") or turn.get("content"))
        if kind.endswith("_call"):
            fields = ("arguments", "input", "action", "operation", "code")
            arguments = next((turn[name] for name in fields if turn.get(name)), None)
            return [called(call, turn.get("name") or kind.removesuffix("_call"), arguments)]
        if kind.endswith("_output"):
            return [ToolResult(call=loose.identifier(call), text=loose.text(turn.get("output")))]
        if turn.get("role") not in ("user", "assistant"):
            return []
        return said("agent" if self.is_models(turn) else "user", turn.get("content"))

    def counts(self, body: Record) -> Counts:
        return openai_counts(loose.record(body.get("usage")), "input_tokens", "output_tokens")

    def with_notice(self, turn: Record, text: str) -> list[Record]:
        content = [{"type": "input_text", "text": text}]
        return [turn, {"type": "message", "role": "user", "content": content}]

    def error(self, status: int, message: str) -> Record:
        return openai_error(status, message)

    def broken(self, message: str) -> Record:
        error = {"code": "server_error", "message": message}
        return {"type": "response.failed", "response": {"status": "failed", "error": error}}
