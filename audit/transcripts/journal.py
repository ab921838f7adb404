"""assay's own journal."""

from collections.abc import Iterable, Iterator

from pydantic import ValidationError

from audit import events
from audit.events import Entry
from audit.steps import Step
from audit.transcripts import loose
from audit.transcripts.clip import Clipped
from audit.transcripts.loose import Record
from audit.transcripts.tools import call_step
from audit.transcripts.transcript import Transcript

FORMAT = "assay-journal"


def recognises(record: Record) -> bool:
    return "seq" in record and "type" in loose.record(record.get("event"))


def read(records: Iterable[Record], transcript: Transcript) -> None:
    transcript.steps = steps_from_journal(_entries(records, transcript))
    transcript.tools.update(step.tool for step in transcript.steps if step.kind == "tool")


def steps_from_journal(entries: Iterable[Entry]) -> list[Step]:
    """Each step has its entry's number. Steps of the second stage have the actor `predict`."""
    steps: list[Step] = []
    calls: dict[str, tuple[Step, Clipped]] = {}
    outputs: list[tuple[Step, Clipped]] = []
    actor = ""
    for entry in entries:
        event = entry.event
        if isinstance(event, events.StageStarted):
            actor = "" if event.stage == "work" else event.stage
        elif isinstance(event, events.Output | events.ToolResult) and event.call in calls:
            call, output = calls[event.call]
            output.add(event.text)
            if isinstance(event, events.ToolResult):
                call.exit_code, call.seconds = event.exit_code, event.seconds
                call.failed = bool(event.exit_code)
        elif step := _step(entry, steps):
            step.time, step.actor = entry.time, actor
            steps.append(step)
            if isinstance(event, events.ToolCall):
                calls[event.call] = step, Clipped()
                outputs.append(calls[event.call])
    for call, output in outputs:
        call.output = str(output)
    return steps


def _step(entry: Entry, earlier: list[Step]) -> Step | None:
    match entry.event:
        case events.ToolCall(tool=tool, arguments=arguments):
            return call_step(entry.seq, tool, dict(arguments))
        case events.Message(role=role, text=text):
            return Step(entry.seq, "system" if role == "assay" else role, text)
        case events.Validated(score=score, reason=reason):
            outcome = f"gave no score: {reason}" if score is None else f"scored {score}."
            return Step(entry.seq, "system", f"Validation {outcome}")
        case events.Submitted():
            return Step(entry.seq, "system", "The workspace was submitted.")
        case events.Touched(who=who):
            return Step(entry.seq, "system", f"{who} opened a shell in the sandbox.")
        case events.WorkEnded(message=message) if message.strip():
            said = (step.text for step in reversed(earlier) if step.kind == "agent")
            return None if message == next(said, None) else Step(entry.seq, "agent", message)
    return None


def _entries(records: Iterable[Record], transcript: Transcript) -> Iterator[Entry]:
    for record in records:
        try:
            entry = Entry.model_validate(record)
        except ValidationError:
            transcript.skip(loose.record(record.get("event")).get("type"))
            continue
        if isinstance(entry.event, events.Usage):
            transcript.spend(entry.event.tokens, entry.event.cost)
        yield entry
