"""OpenHands' list of events, from before its SDK."""

import ast
from collections.abc import Iterable
from contextlib import suppress

from audit.transcripts import loose
from audit.transcripts.loose import Record
from audit.transcripts.transcript import Transcript, speaker

FORMAT = "openhands"

_TOOLS = {
    "run": "execute_bash",
    "run_ipython": "execute_ipython_cell",
    "read": "str_replace_editor",
    "edit": "str_replace_editor",
    "write": "write",
    "browse": "web_read",
    "browse_interactive": "browser",
    "call_tool_mcp": "call_tool_mcp",
    "delegate": "delegate",
    "think": "think",
    "finish": "finish",
}
_BOOKKEEPING = ("change_agent_state", "agent_state_changed", "recall", "null", "condensation")


def recognises(record: Record) -> bool:
    if isinstance(record.get("action"), str):
        return "args" in record
    return isinstance(record.get("observation"), str) and "extras" in record


def read(records: Iterable[Record], transcript: Transcript) -> None:
    for event in records:
        action, observation = loose.string(event.get("action")), event.get("observation")
        transcript.time = loose.moment(event.get("timestamp"))
        if action in ("message", "system"):
            content = loose.string(loose.record(event.get("args")).get("content"))
            source = "system" if action == "system" else speaker(event.get("source"))
            transcript.say(source, content or loose.string(event.get("message")))
        elif action in _TOOLS or (action and event.get("tool_call_metadata")):
            _read_action(action, event, transcript)
        elif (action or observation) in _BOOKKEEPING:
            pass
        elif observation:
            _read_observation(event, transcript)
        else:
            transcript.skip(action)


def _read_action(action: str, event: Record, transcript: Transcript) -> None:
    arguments = dict(loose.record(event.get("args")))
    transcript.say("agent", loose.string(arguments.pop("thought", "")))
    named = loose.string(loose.record(event.get("tool_call_metadata")).get("function_name"))
    step = transcript.call(
        loose.identifier(event.get("id")),
        named or _TOOLS.get(action, action),
        arguments | _editor_arguments(arguments),
        counted=event.get("source") not in ("user", "environment") or bool(named),
    )
    if action == "finish":
        transcript.conclude(loose.string(step.arguments.get("final_thought")))


def _editor_arguments(arguments: Record) -> Record:
    """One range of versions kept an edit only as the Python that made it."""
    code = loose.string(arguments.get("translated_ipython_code"))
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        literal = code.removeprefix("print(file_editor(**").removesuffix("))")
        found = loose.record(ast.literal_eval(literal))
        return {name: text for name, text in found.items() if type(name) is type(text) is str}
    return {}


def _read_observation(event: Record, transcript: Transcript) -> None:
    extras = loose.record(event.get("extras"))
    exit_code = loose.record(extras.get("metadata")).get("exit_code", extras.get("exit_code"))
    transcript.answer(
        loose.identifier(event.get("cause")),
        loose.string(event.get("content")),
        loose.integer(exit_code),
        failed=event["observation"] in ("error", "user_rejected"),
    )
