"""The events of the OpenHands SDK."""

from collections.abc import Iterable

from audit.transcripts import loose
from audit.transcripts.loose import Record
from audit.transcripts.transcript import Transcript, speaker

FORMAT = "openhands-sdk"

_RESULTS = ("ObservationEvent", "UserRejectObservation", "AgentErrorEvent")


def recognises(record: Record) -> bool:
    return record.get("kind") in ("MessageEvent", "ActionEvent", "SystemPromptEvent", *_RESULTS)


def read(records: Iterable[Record], transcript: Transcript) -> None:
    for event in records:
        kind = event.get("kind")
        transcript.time = loose.moment(event.get("timestamp"))
        if kind == "MessageEvent":
            content = loose.record(event.get("llm_message")).get("content")
            transcript.say(speaker(event.get("source")), loose.text(content))
        elif kind == "SystemPromptEvent":
            transcript.say("system", loose.text(event.get("system_prompt")))
        elif kind == "ActionEvent":
            _read_action(event, transcript)
        elif kind in _RESULTS:
            _read_result(event, transcript)
        else:
            transcript.skip(kind)


def _read_action(event: Record, transcript: Transcript) -> None:
    transcript.say("thinking", loose.string(event.get("reasoning_content")))
    transcript.say("agent", loose.text(event.get("thought")))
    call = loose.record(event.get("tool_call"))
    call = loose.record(call.get("function")) or call
    arguments = loose.record(event.get("action")) or loose.arguments(call.get("arguments"))
    tool = loose.string(event.get("tool_name") or call.get("name"))
    step = transcript.call(loose.identifier(event.get("id")), tool, arguments)
    if tool_call := loose.identifier(event.get("tool_call_id")):
        transcript.calls[tool_call] = step
    if tool == "finish":
        transcript.conclude(loose.string(arguments.get("message")))


def _read_result(event: Record, transcript: Transcript) -> None:
    seen = loose.record(event.get("observation"))
    output = loose.text(seen.get("content")) or loose.string(seen.get("output"))
    exit_code = seen.get("exit_code", loose.record(seen.get("metadata")).get("exit_code"))
    transcript.answer(
        loose.identifier(event.get("action_id") or event.get("tool_call_id")),
        output or loose.first_string(event, "rejection_reason", "error") or "",
        loose.integer(exit_code),
        failed=event["kind"] != "ObservationEvent" or bool(seen.get("is_error")),
    )
