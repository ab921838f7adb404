"""The rollout file that Codex keeps on disk."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from audit.steps import Edit, Step
from audit.transcripts import loose, responses
from audit.transcripts.codex_exec import change_edits
from audit.transcripts.loose import Record
from audit.transcripts.tools import is_script, shell_line
from audit.transcripts.transcript import Transcript

FORMAT = "codex-rollout"

_WRAPPERS = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")


def recognises(record: Record) -> bool:
    """Early versions wrote their items bare, between `state` records."""
    wrapped = record.get("type") in _WRAPPERS and "payload" in record
    return wrapped or record.get("record_type") == "state"


def read(records: Iterable[Record], transcript: Transcript) -> None:
    script = None
    for record in records:
        kind, payload = record.get("type"), loose.record(record.get("payload"))
        transcript.time = loose.moment(record.get("timestamp"))
        if kind == "event_msg":
            _read_event(payload, script, transcript)
        elif kind == "response_item" or (kind and "payload" not in record):
            step = responses.read_item(payload or record, transcript)
            if step and is_script(step.tool, step.arguments):
                script = _Script(step)
        elif kind and kind not in _WRAPPERS:
            transcript.skip(kind)


@dataclass
class _Script:
    """An `exec` call, which holds JavaScript.

    Its literals say what it meant to do. Events, where there are any, say what it did.
    """

    step: Step
    commands: list[str] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)

    def did(self, item: Record) -> None:
        if item.get("type") == "CommandExecution":
            self.commands.append(shell_line(item.get("command")))
            self.step.command = "\n".join(self.commands)
            self.step.exit_code = loose.integer(item.get("exit_code"))
        elif item.get("type") == "FileChange":
            for path, change in loose.record(item.get("changes")).items():
                self.edits += change_edits(path, loose.record(change))
            self.step.edits = self.edits


def _read_event(event: Record, script: _Script | None, transcript: Transcript) -> None:
    """Events repeat the messages and calls, so only what they add is read."""
    if event.get("type") == "token_count":
        usage = loose.record(event.get("info")).get("total_token_usage")
        transcript.tokens = loose.total(usage, "total_tokens") or transcript.tokens
    elif event.get("type") == "item_completed" and script:
        item = loose.record(event.get("item"))
        if loose.identifier(item.get("id")) not in transcript.calls:
            script.did(item)
