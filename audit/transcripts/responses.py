"""Items of OpenAI's Responses API, which Codex and mini-swe-agent both record."""

import re

from audit.steps import Step
from audit.transcripts import loose
from audit.transcripts.loose import Record
from audit.transcripts.transcript import Transcript, speaker

_EXIT_CODE = re.compile(
    r"(?:^Exit code: |^Process exited with code |<returncode>)(-?\d{1,3})", re.M
)


def read_item(item: Record, transcript: Transcript) -> Step | None:
    """Returns the step of an item that is a call."""
    kind, call = loose.string(item.get("type")), loose.identifier(item.get("call_id"))
    if kind == "message":
        transcript.say(speaker(item.get("role")), loose.text(item.get("content")))
    elif kind == "reasoning":
        transcript.say("thinking", loose.text(item.get("content") or item.get("summary")))
    elif kind.endswith("_call"):
        tool = loose.string(item.get("name")) or kind.removesuffix("_call")
        given = item.get("arguments") or item.get("input") or item.get("action")
        return transcript.call(call, tool, loose.arguments(given))
    elif kind.endswith("_output"):
        _read_output(call, item.get("output"), transcript)
    else:
        transcript.skip(kind)
    return None


def stated_exit_code(output: str) -> int | None:
    found = _EXIT_CODE.search(output[:400])
    return int(found[1]) if found else None


def _read_output(call: str, output: object, transcript: Transcript) -> None:
    wrapped = loose.record(loose.parsed(output))
    if "metadata" in wrapped and isinstance(wrapped.get("output"), str):
        exit_code = loose.integer(loose.record(wrapped["metadata"]).get("exit_code"))
        transcript.answer(call, wrapped["output"], exit_code)
    else:
        text = loose.text(output) or loose.text(wrapped.get("content"))
        transcript.answer(call, text, stated_exit_code(text))
