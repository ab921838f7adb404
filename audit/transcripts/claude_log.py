"""The log that Claude Code keeps on disk."""

from collections.abc import Iterable

from audit.transcripts import claude_stream, loose
from audit.transcripts.loose import Record
from audit.transcripts.source import Source
from audit.transcripts.transcript import Transcript

FORMAT = "claude-code-log"

_BOOKKEEPING = ("summary", "system", "attachment", "file-history-snapshot", "queue-operation")


def recognises(record: Record) -> bool:
    wrapped = any(key in record for key in ("sessionId", "parentUuid", "leafUuid"))
    return wrapped and (record.get("type") == "summary" or claude_stream.is_message(record))


def read(records: Iterable[Record], transcript: Transcript) -> None:
    tokens: dict[str, int] = {}
    seen: set[str] = set()
    _read_file(records, transcript, tokens, seen)
    transcript.line = None
    session = transcript.path.with_name(transcript.path.name.partition(".")[0])
    for file in sorted(session.glob("subagents/**/agent-*.jsonl*")):
        if transcript.may_follow(file):
            lines = Source(file, transcript.gaps).lines()
            _read_file((loose.record(value) for _, value in lines), transcript, tokens, seen)
    transcript.spend(sum(tokens.values()))


def _read_file(
    records: Iterable[Record], transcript: Transcript, tokens: dict[str, int], seen: set[str]
) -> None:
    """A resumed log repeats records, and each part of a message repeats the message's usage."""
    for record in records:
        kind, uuid = record.get("type"), loose.string(record.get("uuid"))
        if kind not in ("user", "assistant"):
            if kind not in _BOOKKEEPING:
                transcript.skip(kind)
            continue
        if uuid and uuid in seen and not _has_new_call(record, transcript):
            continue
        seen.add(uuid)
        transcript.time = loose.moment(record.get("timestamp"))
        transcript.actor = "sub-agent" if record.get("isSidechain") else ""
        claude_stream.read_message(record, transcript)
        message = loose.record(record.get("message"))
        used = loose.total(message.get("usage"), *claude_stream.TOKENS)
        tokens[loose.string(message.get("id")) or uuid] = used


def _has_new_call(record: Record, transcript: Transcript) -> bool:
    blocks = loose.records(loose.record(record.get("message")).get("content"))
    calls = [block for block in blocks if block.get("type") == "tool_use"]
    return any(loose.identifier(call.get("id")) not in transcript.calls for call in calls)
