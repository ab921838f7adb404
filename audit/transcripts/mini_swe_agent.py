"""mini-swe-agent's `.traj.json`: an object with `messages`, or the bare list of them."""

import re
from collections.abc import Iterable

from audit.steps import Step
from audit.transcripts import loose, responses
from audit.transcripts.loose import Record
from audit.transcripts.transcript import Transcript, speaker

FORMAT = "mini-swe-agent"

_MESSAGES = ("", "messages")
_FENCES = (("```mswea_bash_command", "\n```"), ("<mswea_bash_command>", "</mswea_bash_command>"))
_OLD_FENCE = ("```bash", "\n```")
_SIGN = re.compile(r"mswea_bash_command|<returncode>|\"returncode\"|MINI_SWE_AGENT")


def recognises(key: str, value: object) -> bool:
    if key == "trajectory_format":
        return loose.string(value).startswith("mini-swe-agent")
    record = loose.record(value)
    if key == "info":
        return "mini_version" in record
    if key not in _MESSAGES or "role" not in record:
        return False
    has_actions = "actions" in loose.record(record.get("extra"))
    return has_actions or bool(_SIGN.search(loose.text(record.get("content"))))


def read(parts: Iterable[tuple[str, object]], transcript: Transcript) -> None:
    waiting: list[Step] = []
    for key, value in parts:
        record = loose.record(value)
        if key == "info":
            stats = loose.record(record.get("model_stats"))
            transcript.spend(cost=loose.number(stats.get("instance_cost")))
        elif key in _MESSAGES:
            transcript.time = loose.moment(loose.record(record.get("extra")).get("timestamp"))
            waiting = _read_message(record, waiting, transcript)


def _read_message(message: Record, waiting: list[Step], transcript: Transcript) -> list[Step]:
    """Returns the calls that still wait for their output."""
    role, text = message.get("role"), loose.text(message.get("content"))
    if role is None:
        for item in loose.records(message.get("output")) or [message]:
            responses.read_item(item, transcript)
        return []
    if role == "assistant":
        transcript.say("thinking", loose.string(message.get("reasoning_content")))
        transcript.say("agent", text)
        return [transcript.call(*call) for call in _calls(message, text)]
    named = transcript.calls.get(loose.identifier(message.get("tool_call_id")))
    step = named or next(iter(waiting), None)
    if step is None or role == "system":
        transcript.say(speaker(role), text)
        return waiting
    exit_code = loose.integer(loose.record(message.get("extra")).get("returncode"))
    if exit_code is None:
        exit_code = responses.stated_exit_code(text)
    transcript.answer(step, text, exit_code)
    return [other for other in waiting if other is not step]


def _calls(message: Record, text: str) -> list[tuple[str, str, Record]]:
    """One message can give its commands in three ways at once. The most exact is taken."""
    if calls := loose.records(message.get("tool_calls")):
        return [_tool_call(call) for call in calls]
    extra = loose.record(message.get("extra"))
    if "actions" in extra:
        actions = loose.items(extra["actions"])
        commands = [loose.record(action).get("command", action) for action in actions]
    else:
        commands = [command for fence in _FENCES for command in loose.between(text, *fence)]
        commands = commands or loose.between(text, *_OLD_FENCE)
    return [("", "bash", {"command": loose.string(command).strip()}) for command in commands]


def _tool_call(call: Record) -> tuple[str, str, Record]:
    function = loose.record(call.get("function"))
    tool = loose.string(function.get("name"))
    return loose.identifier(call.get("id")), tool, loose.arguments(function.get("arguments"))
