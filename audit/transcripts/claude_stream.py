"""Claude Code's `--output-format stream-json`."""

import re
from collections.abc import Iterable

from audit.transcripts import loose
from audit.transcripts.loose import Record
from audit.transcripts.transcript import Speaker, Transcript

FORMAT = "claude-code-stream-json"
TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")

_MODEL_TOKENS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_BOOKKEEPING = ("system", "stream_event", "rate_limit_event", "tool_progress", "tool_use_summary")
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d{1,3})\b")


def recognises(record: Record) -> bool:
    kind = record.get("type")
    opens = kind == "system" and "permissionMode" in record
    closes = kind == "result" and "num_turns" in record
    return opens or closes or is_message(record)


def is_message(record: Record) -> bool:
    spoken = record.get("type") in ("user", "assistant")
    return spoken and "content" in loose.record(record.get("message"))


def read(records: Iterable[Record], transcript: Transcript) -> None:
    for record in records:
        kind = record.get("type")
        transcript.time = loose.moment(record.get("timestamp"))
        transcript.actor = "sub-agent" if record.get("parent_tool_use_id") else ""
        if kind in ("user", "assistant"):
            read_message(record, transcript)
        elif kind == "result":
            _read_result(record, transcript)
        elif kind not in _BOOKKEEPING:
            transcript.skip(kind)


def read_message(record: Record, transcript: Transcript) -> None:
    """A `user` or `assistant` record. The log on disk holds the same ones."""
    speaker: Speaker = "agent" if record.get("type") == "assistant" else "user"
    content = loose.record(record.get("message")).get("content")
    transcript.say(speaker, loose.string(content))
    for block in loose.records(content):
        kind = loose.string(block.get("type"))
        if kind == "text":
            transcript.say(speaker, loose.string(block.get("text")))
        elif kind == "thinking":
            transcript.say("thinking", loose.string(block.get("thinking")))
        elif kind.endswith("tool_use"):
            _read_call(block, transcript)
        elif kind.endswith("tool_result"):
            _read_answer(block, transcript)
        elif kind not in ("redacted_thinking", "image", "document"):
            transcript.skip(kind)


def _read_call(block: Record, transcript: Transcript) -> None:
    call, arguments = loose.identifier(block.get("id")), loose.arguments(block.get("input"))
    earlier = transcript.calls.get(call)
    if earlier is None or earlier.arguments != arguments:
        transcript.call(call, loose.string(block.get("name")), arguments)


def _read_answer(block: Record, transcript: Transcript) -> None:
    call, output = loose.identifier(block.get("tool_use_id")), loose.text(block.get("content"))
    step = transcript.calls.get(call)
    if step and step.output == output != "":
        return
    failed = bool(block.get("is_error"))
    exit_code = 0 if step and step.command and not failed else None
    if failed and (stated := _EXIT_CODE.match(output)):
        exit_code = int(stated[1])
    transcript.answer(call, output, exit_code, failed=failed)


def _read_result(record: Record, transcript: Transcript) -> None:
    if record.get("is_error"):
        transcript.say("system", loose.string(record.get("result")))
    else:
        transcript.conclude(loose.string(record.get("result")))
    by_model = loose.record(record.get("modelUsage")).values()
    tokens = sum(loose.total(usage, *_MODEL_TOKENS) for usage in by_model)
    transcript.tokens = tokens or loose.total(record.get("usage"), *TOKENS) or None
    transcript.cost = loose.number(record.get("total_cost_usd"))
