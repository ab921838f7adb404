"""The Actor: carries out a reply, and works out what the model is told next."""

import re
from dataclasses import replace

from runner.worker.agents.talk.turns import Reply, Round
from runner.worker.agents.tools import Toolkit

_CALL_AS_TEXT = re.compile(r'<tool_call|<function[=_]|"(name|tool)"\s*:.*"(arguments|parameters)"')
_SHORTEST_ANSWER = 300


class Actor:
    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit

    def is_sound(self, reply: Reply) -> bool:
        """Whether it holds a call that can be run."""
        return any(not isinstance(self._toolkit.parse(call), str) for call in reply.calls)

    def act(self, reply: Reply, room: int) -> Round | None:
        """None if the reply is the model's last word."""
        if not reply.calls:
            fault = _fault(reply)
            return Round(reply, note=fault) if fault else None
        share = max(_SHORTEST_ANSWER, room // len(reply.calls))
        *answers, last = [self._toolkit.use(call, share) for call in reply.calls]
        left = self._toolkit.desk.bench.budget.describe()
        return Round(reply, [*answers, replace(last, text=f"{last.text}\n[{left}]")])


def _fault(reply: Reply) -> str:
    if reply.cut_short:
        return "Your reply was cut off at the limit on its length. Take a smaller step."
    if not reply.text:
        return "Your reply was empty. Call a tool, or give your report."
    if _CALL_AS_TEXT.search(" ".join(reply.text[:4_000].split())):
        return "That tool call was written as text, so nothing ran. Make a real tool call."
    return ""
