"""A run's steps, each with the end of what it printed."""

from dataclasses import dataclass

from runner.store.connection import Store
from runner.store.logs import Line
from runner.store.run import Run

_INTERLEAVED = 50
"""How far back to look for a step's last lines, among those of steps that ran beside it."""


@dataclass(frozen=True)
class Step:
    head: Line
    tail: list[Line]
    length: int
    """How many lines follow its head."""


def steps(
    store: Store, run: Run, step: int, limit: int, backwards: bool = False, tail: int = 3
) -> list[Step]:
    """The steps from `step` on, or up to it, in the order that they began."""
    side, order = ("<=", "DESC") if backwards else (">=", "ASC")
    rows = store.rows(
        "SELECT l.n, l.step, l.time, l.kind, l.text, s.last_line, s.length FROM steps AS s"
        " CROSS JOIN lines AS l ON l.run = s.run AND l.n = s.line"
        f" WHERE s.run = ? AND s.step {side} ? ORDER BY s.step {order} LIMIT ?",
        run.number,
        step,
        limit,
    )
    found = []
    for row in reversed(rows) if backwards else rows:
        last, length = row.pop("last_line"), row.pop("length")
        head = Line(**row)
        found.append(Step(head, _tail(store, run, head, last, tail) if length else [], length))
    return found


def _tail(store: Store, run: Run, head: Line, last: int, limit: int) -> list[Line]:
    rows = store.rows(
        "SELECT n, step, time, kind, text FROM lines"
        " WHERE run = ? AND n > ? AND n <= ? AND step = ? ORDER BY n DESC LIMIT ?",
        run.number,
        max(head.n, last - _INTERLEAVED),
        last,
        head.step,
        limit,
    )
    return [Line(**row) for row in reversed(rows)]
