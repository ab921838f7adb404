"""The store's copy of a run's journal."""

from typing import TypeVar

from audit.events import Entry, Output, Record, Request, Response, ToolCall, ToolResult
from runner.store import runs
from runner.store.connection import Store
from runner.store.progress import follow
from runner.store.rendering import render
from runner.store.run import Run

Kind = TypeVar("Kind", bound=Record)


def append(store: Store, run: Run, entries: list[Entry], offset: int, last_hash: str) -> None:
    """Store the entries that end at `offset`, with that position, so none is stored twice."""
    before = dict(vars(run))
    try:
        with store.transaction():
            for entry in entries:
                _add_event(store, run, entry)
                _add_lines(store, run, entry)
                follow(run, entry)
            run.journal_offset, run.journal_hash = offset, last_hash
            runs.update(store, run, **{k: v for k, v in vars(run).items() if v != before[k]})
    except BaseException:
        vars(run).update(before)
        raise


def of_type(
    store: Store, run: Run, kind: type[Kind], last: int = -1
) -> list[tuple[int, float, Kind]]:
    """The number, time and event of each entry of this kind, or of the `last` few."""
    rows = store.rows(
        "SELECT seq, time, body FROM events WHERE run = ? AND type = ? ORDER BY seq DESC LIMIT ?",
        run.number,
        kind.model_fields["type"].default,
        last,
    )
    return [(r["seq"], r["time"], kind.model_validate_json(r["body"])) for r in reversed(rows)]


def latest(store: Store, run: Run, kind: type[Kind]) -> Kind | None:
    return next((event for _, _, event in of_type(store, run, kind, last=1)), None)


def _add_event(store: Store, run: Run, entry: Entry) -> None:
    event = entry.event
    if not isinstance(event, Output | Request | Response):
        call = event.call if isinstance(event, ToolCall) else None
        row = (run.number, entry.seq, entry.time, event.type, call, event.model_dump_json())
        store.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", *row)


def _add_lines(store: Store, run: Run, entry: Entry) -> None:
    lines = render(entry.event)
    if not lines:
        return
    step, last = entry.seq, run.line_count + len(lines) - 1
    if isinstance(entry.event, Output | ToolResult):
        sql = "SELECT max(seq) FROM events INDEXED BY events_by_call WHERE run = ? AND call = ?"
        step = store.value(sql, run.number, entry.event.call) or step
        sql = "UPDATE steps SET last_line = ?, length = length + ? WHERE run = ? AND step = ?"
        store.execute(sql, last, len(lines), run.number, step)
    else:
        sql = "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)"
        store.execute(sql, run.number, run.step_count, step, run.line_count, last, len(lines) - 1)
        run.step_count += 1
        run.activity = lines[0][1][:200]
    store.execute_many(
        "INSERT INTO lines VALUES (?, ?, ?, ?, ?, ?)",
        [
            (run.number, n, step, entry.time, kind, text)
            for n, (kind, text) in enumerate(lines, run.line_count)
        ],
    )
    run.line_count += len(lines)
