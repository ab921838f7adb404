"""The Discriminator: which candidate to act on."""

import json
import re

from audit.transcripts.clip import clip
from runner.worker.agents.talk.model import Model, Rejected
from runner.worker.agents.talk.turns import Prompt, Reply

_RECENT_ROUNDS = 4
_EXCERPT = 2_000


class Discriminator:
    def __init__(self, model: Model) -> None:
        self._model = model

    def choose(self, prompt: Prompt, candidates: list[Reply]) -> Reply:
        """The model compares those that differ. If it names none, the first stands."""
        distinct = {_action(candidate): candidate for candidate in reversed(candidates)}
        options = [c for c in candidates if distinct[_action(c)] is c]
        if len(options) == 1:
            return options[0]
        try:
            verdict = self._model.ask(Prompt(prompt.system, _question(prompt, options))).text
        except Rejected:
            return options[0]
        named = [int(number) for number in re.findall(r"\b[1-9]\b", verdict)]
        return options[named[-1] - 1] if named and named[-1] <= len(options) else options[0]


def _action(reply: Reply) -> str:
    return "\n".join(f"{call.tool} {json.dumps(call.arguments)}" for call in reply.calls)


def _describe(reply: Reply) -> str:
    return clip(f"{reply.text}\n{_action(reply) or '(ends the work)'}".strip(), _EXCERPT)


def _question(prompt: Prompt, options: list[Reply]) -> str:
    lines = ["Choose the best next step for this task. The latest steps were:"]
    for past in prompt.rounds[-_RECENT_ROUNDS:]:
        lines += [_describe(past.reply), *(clip(a.text, _EXCERPT) for a in past.answers)]
    lines += [f"Option {n}:\n{_describe(option)}" for n, option in enumerate(options, 1)]
    return "\n\n".join([*lines, "End your reply with the number of the best option."])
