"""Holds a run to its budgets of tokens and cost, however many requests it makes at once.

A request starts only if the budget would still be unspent were every request in flight to use
all that it can. Otherwise it waits for them. So a run passes its budget by one request at most.
"""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from audit.events import Ending, Usage
from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.worker.budget import Budget
from runner.worker.gateway.terms import Terms

_OUTPUT_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "n_predict")
# The provider adds to the prompt of such a request, so its size says nothing.
_UNBOUNDED_FIELDS = ("previous_response_id", "conversation", "thread")
_LONGEST_OUTPUT = 128_000
_TOOL_PREAMBLE = 1_000


class Spent(Exception):
    def __init__(self, ending: Ending) -> None:
        super().__init__(ending.reason)
        self.ending = ending


@dataclass(eq=False)
class _Hold:
    tokens: float
    cost: float


class Meter:
    def __init__(self, terms: Terms, budget: Budget) -> None:
        self._budget = budget
        self._terms = terms
        self._holds: list[_Hold] = []
        self._largest: _Hold | None = None
        self._changed = threading.Condition()

    @contextmanager
    def admit(self, body: Record, size: int) -> Iterator[None]:
        hold = self._worst_case(body, size)
        with self._changed:
            self._changed.wait_for(self._has_room_or_is_spent)
            self.check()
            self._holds.append(hold)
        try:
            yield
        finally:
            with self._changed:
                self._holds.remove(hold)
                self._changed.notify_all()

    def check(self) -> None:
        if ending := self._budget.exhausted():
            raise Spent(ending)

    def charge(self, usage: Usage) -> None:
        with self._changed:
            self._budget.spend(usage)
            most = self._largest or _Hold(0, 0)
            self._largest = _Hold(max(most.tokens, usage.tokens), max(most.cost, usage.cost or 0))

    def _has_room_or_is_spent(self) -> bool:
        budget = self._budget
        if not self._holds or budget.exhausted():
            return True
        # A server may ignore a limit on output, so what it has really billed is the floor.
        floor = self._largest or _Hold(math.inf, math.inf)
        tokens = budget.tokens_used + sum(max(hold.tokens, floor.tokens) for hold in self._holds)
        cost = budget.cost_used + sum(max(hold.cost, floor.cost) for hold in self._holds)
        return _under(tokens, budget.tokens) and _under(cost, budget.cost)

    def _worst_case(self, body: Record, size: int) -> _Hold:
        if self._terms.web or any(body.get(name) for name in _UNBOUNDED_FIELDS):
            return _Hold(math.inf, math.inf)
        prompt = size + _TOOL_PREAMBLE  # A token of text is never less than a byte.
        limit = max(loose.total(body, name) for name in _OUTPUT_FIELDS)
        output = (limit if limit > 0 else _LONGEST_OUTPUT) * max(1, loose.total(body, "n"))
        price = self._terms.price
        return _Hold(prompt + output, price.at_most(prompt, output) if price else 0)


def _under(amount: float, limit: float | None) -> bool:
    return limit is None or amount < limit
