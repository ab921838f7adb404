"""What `codex exec --json` prints."""

from collections.abc import Iterable

from audit.steps import Edit, Step
from audit.transcripts import loose
from audit.transcripts.loose import Record
from audit.transcripts.patches import hunk_edits
from audit.transcripts.transcript import Speaker, Transcript

FORMAT = "codex-exec-json"

_ITEM_EVENTS = ("item.started", "item.updated", "item.completed")
_CALLS = ("command_execution", "file_change", "mcp_tool_call", "web_search", "collab_tool_call")
_SPEAKERS: dict[str, Speaker] = {
    "agent_message": "agent",
    "assistant_message": "agent",
    "reasoning": "thinking",
    "error": "system",
}
_NOT_ARGUMENTS = ("id", "type", "status", "aggregated_output", "exit_code", "result", "error")


def recognises(record: Record) -> bool:
    return record.get("type") in ("thread.started", "turn.started", *_ITEM_EVENTS)


def read(records: Iterable[Record], transcript: Transcript) -> None:
    in_turn = False
    for record in records:
        kind = record.get("type")
        if kind in _ITEM_EVENTS:
            _read_item(loose.record(record.get("item")), kind == "item.completed", transcript)
        elif kind in ("thread.started", "turn.started"):
            # A resumed thread numbers its items from 0 again.
            transcript.calls.clear()
            in_turn = True
        elif kind == "turn.completed":
            in_turn = False
            used = loose.total(record.get("usage"), "input_tokens", "output_tokens")
            transcript.tokens = used or transcript.tokens
        elif kind in ("turn.failed", "error"):
            in_turn = in_turn and kind == "error"
            transcript.say("system", _error(record) or loose.string(record.get("message")))
        else:
            transcript.skip(kind)
    if in_turn:
        transcript.gaps.append("The last turn did not finish.")


def change_edits(path: str, change: Record) -> list[Edit]:
    """A change whose text was not recorded is an empty edit, which still names the file."""
    kind = loose.record(change.get("kind")).get("type") or change.get("kind") or change.get("type")
    if kind == "delete":
        return [Edit(path, "")]
    diff = loose.first_string(change, "unified_diff", "diff", "content")
    if diff is not None and kind == "add" and not diff.startswith("@@"):
        return [Edit(path, diff)]
    hunks = diff[diff.find("@@") :] if diff else ""
    return list(hunk_edits(path, hunks)) or [Edit(path, "", "")]


def _read_item(item: Record, completed: bool, transcript: Transcript) -> None:
    kind = loose.string(item.get("type") or item.get("item_type"))
    if kind in _CALLS:
        step = _call(kind, item, transcript)
        output = loose.string(item.get("aggregated_output")) or _error(item)
        output = output or loose.text(loose.record(item.get("result")).get("content"))
        failed = item.get("status") in ("failed", "declined")
        step.output = ""
        transcript.answer(step, output, loose.integer(item.get("exit_code")), failed=failed)
    elif kind in _SPEAKERS and completed:
        transcript.say(_SPEAKERS[kind], loose.first_string(item, "text", "message") or "")
    elif kind not in (*_SPEAKERS, "todo_list"):
        transcript.skip(kind)


def _call(kind: str, item: Record, transcript: Transcript) -> Step:
    """The item's step. Each of its events holds all that is known of it so far."""
    call = loose.identifier(item.get("id"))
    arguments = {name: value for name, value in item.items() if name not in _NOT_ARGUMENTS}
    step = transcript.calls.get(call) or transcript.call(call, kind, arguments)
    step.arguments = arguments
    step.edits = [
        edit
        for change in loose.records(item.get("changes"))
        for edit in change_edits(loose.string(change.get("path")), change)
    ]
    return step


def _error(record: Record) -> str:
    return loose.string(loose.record(record.get("error")).get("message"))
