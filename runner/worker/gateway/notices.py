"""Puts assay's notices before the model, whichever program is talking to it.

That program does not know of them, so each is put back at the same place in later requests.
The conversation then stays as the model first read it, and the provider's cache stays warm.
"""

import threading
from collections import deque
from dataclasses import dataclass

from audit.events import Message
from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.worker.gateway.formats.base import Format
from runner.worker.gateway.terms import Hooks

_KEPT = 200


@dataclass(frozen=True)
class _Placed:
    position: int
    anchor: str
    text: str


class Notices:
    def __init__(self, hooks: Hooks) -> None:
        self._hooks = hooks
        self._placed: deque[_Placed] = deque(maxlen=_KEPT)
        self._uses_tools = False
        self._lock = threading.Lock()

    def add(
        self, wire: Format, turns: list[Record], has_tools: bool
    ) -> tuple[list[Record], list[Message]]:
        """The turns with their notices, and the notices that are new."""
        fresh: list[str] = []
        with self._lock:
            # From an agent with tools, a request without them is an aside, such as for a title.
            is_aside = self._uses_tools and not has_tools
            self._uses_tools |= has_tools
            if not is_aside and (last := _last_unanswered(wire, turns)) is not None:
                fresh = self._hooks.notices()
                self._placed += [_Placed(last, _anchor(wire, turns[last]), t) for t in fresh]
            placed = list(self._placed)
        texts: dict[int, list[str]] = {}
        for notice in placed:
            at = notice.position
            if at < len(turns) and _anchor(wire, turns[at]) == notice.anchor:
                texts.setdefault(at, []).append(f"[assay] {notice.text}")
        turns = list(turns)
        for at in sorted(texts, reverse=True):
            turns[at : at + 1] = wire.with_notice(turns[at], "\n\n".join(texts[at]))
        return turns, [Message(role="assay", text=text) for text in fresh]


def _last_unanswered(wire: Format, turns: list[Record]) -> int | None:
    for position in reversed(range(len(turns))):
        if wire.is_models(turns[position]):
            break
        if _anchor(wire, turns[position]):
            return position
    return None


def _anchor(wire: Format, turn: Record) -> str:
    """What tells a turn apart, even after its program has moved cache marks or cut old output."""
    steps = [] if wire.is_models(turn) else wire.steps(loose.record(turn))
    calls = [step.call for step in steps if not isinstance(step, Message)]
    texts = [step.text for step in steps if isinstance(step, Message)]
    return " ".join(calls) or (str(hash(texts[-1])) if texts else "")
