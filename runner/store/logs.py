"""Reading a run's log, a page at a time."""

from dataclasses import dataclass

from runner.store.connection import Store
from runner.store.run import Run


@dataclass(frozen=True)
class Line:
    n: int
    step: int
    """The journal entry that opened the step. Flags point at these numbers."""
    time: float
    kind: str
    """`output`, `text` or `result` within a step; otherwise the tool or role that opens one."""
    text: str


def lines(store: Store, run: Run, start: int, count: int) -> list[Line]:
    """The log has `run.line_count` lines."""
    rows = store.rows(
        "SELECT n, step, time, kind, text FROM lines WHERE run = ? AND n >= ? ORDER BY n LIMIT ?",
        run.number,
        start,
        count,
    )
    return [Line(**row) for row in rows]


def steps(store: Store, run: Run, start: int, count: int) -> list[Line]:
    """The lines that open steps. There are `run.step_count` of them."""
    rows = store.rows(
        "SELECT l.n, l.step, l.time, l.kind, l.text FROM steps AS s"
        " JOIN lines AS l ON l.run = s.run AND l.n = s.line"
        " WHERE s.run = ? AND s.n >= ? ORDER BY s.n LIMIT ?",
        run.number,
        start,
        count,
    )
    return [Line(**row) for row in rows]


def has_step(store: Store, run: Run, step: int) -> bool:
    return bool(store.value("SELECT 1 FROM steps WHERE run = ? AND step = ?", run.number, step))


def line_of_step(store: Store, run: Run, step: int) -> int | None:
    """Where that step, or the last one before it, begins."""
    line: int | None = store.value(
        "SELECT line FROM steps WHERE run = ? AND step <= ? ORDER BY step DESC LIMIT 1",
        run.number,
        step,
    )
    return line


def search(store: Store, run: Run, text: str, after: int, backwards: bool = False) -> int | None:
    """The nearest line past `after` that holds the text, whatever its case."""
    side, order = ("<", "DESC") if backwards else (">", "ASC")
    escaped = text.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")
    line: int | None = store.value(
        f"SELECT n FROM lines WHERE run = ? AND n {side} ? AND text LIKE ? ESCAPE '\\'"
        f" ORDER BY n {order} LIMIT 1",
        run.number,
        after,
        f"%{escaped}%",
    )
    return line
