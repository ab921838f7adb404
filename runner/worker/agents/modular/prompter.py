"""The Prompter: what of the conversation the model sees.

It forgets half of it at a time. Between those cuts the prompt only grows at its end, which is what
a provider's cache needs.
"""

import json
from collections import deque
from dataclasses import replace

from runner.worker.agents.talk.turns import Prompt, Round, ToolSpec

# Code and numbers take more tokens than prose does.
_CHARACTERS_IN_A_TOKEN = 3
_LONGEST_ANSWER = 32_000
_SMALLEST_ROOM = 1_000
_REMEMBERED = 60
_LINE = 160


class Prompter:
    def __init__(self, system: str, tools: list[ToolSpec], context: int) -> None:
        self._system, self._tools = system, tools
        self._room = context * _CHARACTERS_IN_A_TOKEN
        self.begin("")

    def begin(self, opening: str) -> None:
        self._opening = opening
        self._rounds: deque[Round] = deque()
        self._size = 0
        self._forgotten = 0
        self._traces: deque[str] = deque(maxlen=_REMEMBERED)
        self._scores: deque[str] = deque(maxlen=_REMEMBERED // 3)

    @property
    def answer_room(self) -> int:
        """The most characters that the answers to one reply may take."""
        return min(_LONGEST_ANSWER, self._room // 3)

    def prompt(self) -> Prompt:
        return Prompt(self._system, self._opening + self._summary(), [*self._rounds], self._tools)

    def add(self, latest: Round) -> None:
        self._rounds.append(latest)
        self._size += latest.size
        if self._size > self._room:
            self._forget(down_to=self._room // 2, keep=1)

    def shrink(self) -> bool:
        """The model's context is smaller than was thought. False if nothing is left to cut."""
        if not self._rounds and self._room <= _SMALLEST_ROOM:
            return False
        self._room = max(_SMALLEST_ROOM, min(self._room, self._size) // 2)
        self._forget(down_to=min(self._room, self._size) // 2, keep=0)
        return True

    def start_afresh(self) -> bool:
        """Forget every round, since the provider finds fault with one. False if there are none."""
        had_rounds = bool(self._rounds)
        self._forget(down_to=-1, keep=0)
        return had_rounds

    def _forget(self, down_to: int, keep: int) -> None:
        while self._size > down_to and len(self._rounds) > keep:
            oldest = self._rounds.popleft()
            self._size -= oldest.size
            self._forgotten += 1
            self._trace(oldest)
        # Signed reasoning holds only for the conversation that came before it.
        self._rounds = deque(replace(r, reply=replace(r.reply, native=[])) for r in self._rounds)
        self._size = sum(kept.size for kept in self._rounds)

    def _trace(self, old: Round) -> None:
        for call, answer in zip(old.reply.calls, old.answers, strict=True):
            asked = json.dumps(call.arguments)[: _LINE // 2]
            told = " ".join(answer.text.split())[-_LINE // 2 :]
            line = f"{self._forgotten}. {call.tool} {asked} -> {told}"
            (self._scores if call.tool in ("validate", "submit") else self._traces).append(line)

    def _summary(self) -> str:
        if not self._forgotten:
            return ""
        most = max(1, self._room // 8 // _LINE)
        lines = [*list(self._scores)[-most:], *list(self._traces)[-most:]]
        return (
            f"\n\nYour first {self._forgotten} turns no longer fit, but their files remain. "
            "Keep notes in a file. The latest of those turns, in brief:\n" + "\n".join(lines)
        )
