"""The lines of the log that each journal event becomes."""

import json

from audit import events
from tasks.units import show_duration

_WIDEST = 2000


def render(event: events.Event) -> list[tuple[str, str]]:
    """The kind and the text of each line."""
    match event:
        case events.Message():
            return _step(event.role, event.text)
        case events.ToolCall():
            command = event.arguments.get("command")
            text = command if isinstance(command, str) else _arguments(event)
            return _step(event.tool, text)
        case events.Output():
            return [("output", line) for line in _split(event.text)]
        case events.ToolResult():
            return [("output", line) for line in _split(event.text)] + _result(event)
        case events.Validated(score=None):
            return _step("validated", f"no score: {event.reason}")
        case events.Validated():
            return _step("validated", f"{event.score:.6g} on validation data")
        case events.Submitted():
            return _step("submitted", f"snapshot {event.snapshot}")
        case events.Touched():
            return _step("assay", f"{event.who} opened a shell in the sandbox")
        case events.WorkEnded():
            return _step("assay", f"work ended ({event.ending.owner}): {event.ending.reason}")
        case events.Finished():
            return _step("assay", f"worker ended ({event.ending.owner}): {event.ending.reason}")
    return []


def _step(kind: str, text: str) -> list[tuple[str, str]]:
    first, *rest = _split(text.strip()) or [""]
    return [(kind, first), *(("text", line) for line in rest)]


def _arguments(call: events.ToolCall) -> str:
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value)}"
        for name, value in call.arguments.items()
    )


def _result(result: events.ToolResult) -> list[tuple[str, str]]:
    if result.exit_code is None:
        return []
    took = "" if result.seconds is None else f", {show_duration(result.seconds)}"
    return [("result", f"exit {result.exit_code}{took}")]


def _split(text: str) -> list[str]:
    """Lines as a terminal would leave them: a progress bar shows only its last state."""
    lines: list[str] = []
    for line in text.removesuffix("\n").split("\n") if text else []:
        shown = line.rstrip("\r").rpartition("\r")[2]
        lines += [shown[at : at + _WIDEST] for at in range(0, len(shown) or 1, _WIDEST)]
    return lines
