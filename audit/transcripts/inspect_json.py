"""Inspect's `.json` log. It holds many samples, and each step's actor names its sample."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from audit.transcripts import loose
from audit.transcripts.loose import Record
from audit.transcripts.transcript import Transcript, speaker

FORMAT = "inspect-json"
UNFINISHED = "The evaluation did not finish."

_ATTACHMENT = "attachment://"


def recognises(key: str, value: object) -> bool:
    return key == "eval" and "task" in loose.record(value)


def read(parts: Iterable[tuple[str, object]], transcript: Transcript) -> None:
    for key, value in parts:
        if key == "samples":
            read_sample(loose.record(value), transcript)
        elif key == "status" and value == "started":
            transcript.gaps.append(UNFINISHED)


def read_sample(sample: Record, transcript: Transcript) -> None:
    """Messages give the conversation. Events add the calls of sub-agents and of compacted turns."""
    sample = _resolved(sample, loose.record(sample.get("attachments")))
    transcript.actor = f"sample {sample.get('id')} epoch {sample.get('epoch')}"
    transcript.calls.clear()
    messages = loose.records(sample.get("messages"))
    logged = _logged_calls(sample)
    earlier = _calls_before(logged, {_id(call) for message in messages for call in _calls(message)})
    for message in messages:
        _read_message(message, transcript)
        for call in _calls(message):
            _read_logged_calls(earlier.pop(_id(call), []), transcript)
            transcript.time = loose.moment(logged.get(_id(call), {}).get("timestamp"))
            _read_call(call, transcript)
    _read_logged_calls(earlier[None], transcript)
    for usage in loose.record(sample.get("model_usage")).values():
        cost = loose.number(loose.record(usage).get("total_cost"))
        transcript.spend(loose.total(usage, "total_tokens"), cost)


def _read_message(message: Record, transcript: Transcript) -> None:
    content = message.get("content")
    if message.get("role") == "tool":
        _read_result(loose.identifier(message.get("tool_call_id")), content, message, transcript)
        return
    for block in loose.records(content):
        if not block.get("redacted"):
            transcript.say("thinking", loose.string(block.get("reasoning")))
    transcript.say(speaker(message.get("role")), loose.text(content))


def _read_call(call: Record, transcript: Transcript) -> None:
    tool = loose.string(call.get("function"))
    transcript.call(_id(call), tool, loose.arguments(call.get("arguments")))


def _read_result(call: str, content: object, holder: Record, transcript: Transcript) -> None:
    error = loose.string(loose.record(holder.get("error")).get("message"))
    transcript.answer(call, loose.text([loose.text(content), error]), failed=bool(error))


def _read_logged_calls(calls: list[Record], transcript: Transcript) -> None:
    for call in calls:
        transcript.time = loose.moment(call.get("timestamp"))
        _read_call(call, transcript)
        _read_result(_id(call), call.get("result"), call, transcript)


def _logged_calls(sample: Record) -> dict[str, Record]:
    """Every call in the events, in order, with its result where one was logged."""
    calls: dict[str, Record] = {}
    inputs = loose.records(loose.record(sample.get("events_data")).get("messages"))
    for event in _events(sample):
        if event.get("event") == "tool":
            calls[_id(event)] = event
        elif event.get("event") == "model":
            inputs += loose.records(event.get("input"))
            for choice in loose.records(loose.record(event.get("output")).get("choices"))[:1]:
                for call in _calls(loose.record(choice.get("message"))):
                    calls.setdefault(_id(call), call)
    for message in inputs:
        if answered := calls.get(loose.identifier(message.get("tool_call_id"))):
            answered.setdefault("result", message.get("content"))
    return calls


def _calls_before(logged: dict[str, Record], known: set[str]) -> dict[str | None, list[Record]]:
    """The calls that no message holds, by the next call that one does hold."""
    before: dict[str | None, list[Record]] = defaultdict(list)
    for name, call in logged.items():
        if name in known:
            before[name] = before.pop(None, [])
        else:
            before[None].append(call)
    return before


def _events(holder: Record) -> Iterator[Record]:
    for event in loose.records(holder.get("events")):
        yield event
        yield from _events(event)


def _calls(message: Record) -> list[Record]:
    return loose.records(message.get("tool_calls"))


def _id(call: Record) -> str:
    return loose.identifier(call.get("id"))


def _resolved(value: Any, attachments: Record) -> Any:
    if isinstance(value, dict):
        return {key: _resolved(item, attachments) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return loose.string(attachments.get(value.removeprefix(_ATTACHMENT))) or value
    return value
