"""Harbor's Agent Trajectory Interchange Format."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

from audit.transcripts import loose
from audit.transcripts.loose import Record
from audit.transcripts.source import Source
from audit.transcripts.transcript import Transcript, speaker

FORMAT = "atif"

Parts = Iterable[tuple[str, object]]


def recognises(key: str, value: object) -> bool:
    if key == "schema_version":
        return loose.string(value).startswith("ATIF")
    return key == "steps" and {"step_id", "source"} <= loose.record(value).keys()


def read(parts: Parts, transcript: Transcript) -> None:
    """Files that the trajectory names are read after it."""
    followed = {transcript.path.name}
    named = deque(_read_trajectory(parts, "", transcript))
    while named:
        name, actor = named.popleft()
        file = transcript.path.parent / name
        if name not in followed and transcript.may_follow(file):
            named += _read_trajectory(Source(file, transcript.gaps).parts(), actor, transcript)
        followed.add(name)


def _read_trajectory(parts: Parts, actor: str, transcript: Transcript) -> list[tuple[str, str]]:
    """Returns each file that it names, and whose work that file holds."""
    named: list[tuple[str, str]] = []
    for key, value in parts:
        record = loose.record(value)
        if key == "steps" and not record.get("is_copied_context"):
            transcript.actor = actor
            _read_step(record, transcript)
            named += [(name, "sub-agent") for name in _sub_agent_files(record)]
        elif key == "subagent_trajectories":
            named += _read_trajectory(_parts_of(record), "sub-agent", transcript)
        elif key == "continued_trajectory_ref" and loose.string(value):
            named.append((loose.string(value), actor))
        elif key == "final_metrics" and not actor:
            # A continuation's totals include those of the files before it.
            used = loose.total(record, "total_prompt_tokens", "total_completion_tokens")
            transcript.tokens = used or None
            transcript.cost = loose.number(record.get("total_cost_usd"))
    return named


def _parts_of(trajectory: Record) -> Parts:
    return [(key, part) for key, value in trajectory.items() for part in loose.items(value)]


def _results(step: Record) -> list[Record]:
    return loose.records(loose.record(step.get("observation")).get("results"))


def _sub_agent_files(step: Record) -> Iterator[str]:
    for result in _results(step):
        for reference in loose.records(result.get("subagent_trajectory_ref")):
            if name := loose.string(reference.get("trajectory_path")):
                yield name


def _read_step(step: Record, transcript: Transcript) -> None:
    message, source = loose.text(step.get("message")), speaker(step.get("source"))
    transcript.time = loose.moment(step.get("timestamp"))
    transcript.say("thinking", loose.string(step.get("reasoning_content")))
    transcript.say(source, message)
    calls = [
        transcript.call(
            loose.identifier(call.get("tool_call_id")),
            loose.string(call.get("function_name")),
            loose.arguments(call.get("arguments")),
        )
        for call in loose.records(step.get("tool_calls"))
    ]
    if source == "agent" and not calls:
        calls = [transcript.call("", *call, counted=False) for call in _calls_in_prose(message)]
    results = _results(step)
    for position, result in enumerate(results):
        call = loose.identifier(result.get("source_call_id"))
        output = loose.text(result.get("content"))
        if call or not calls:
            transcript.answer(call, output)
        else:
            transcript.answer(calls[position if len(calls) == len(results) else -1], output)


def _calls_in_prose(message: str) -> Iterator[tuple[str, Record]]:
    """What an agent with no tools asked for: as JSON, or in either of two kinds of tags."""
    with suppress(ValueError, RecursionError):
        plan, _ = loose.DECODER.raw_decode(message, message.index("{"))
        for command in loose.records(plan.get("commands")):
            yield "bash_command", command
    for tag in loose.between(message, "<keystrokes", "</keystrokes>"):
        yield "bash_command", {"keystrokes": tag.partition(">")[2]}
    for function in loose.between(message, "<function=", "</function>"):
        tool, _, body = function.partition(">")
        pairs = [tag.partition(">") for tag in loose.between(body, "<parameter=", "</parameter>")]
        yield tool, {name: value for name, _, value in pairs}
