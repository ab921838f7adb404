"""Small questions that a live screen asks many times a second."""

from collections.abc import Sequence
from dataclasses import dataclass

from runner.store import decisions, tasks
from runner.store.connection import Store
from runner.store.run import Run
from runner.store.runs import ORDERS, Filter


@dataclass(frozen=True)
class Totals:
    live: int
    queued: int
    busy_gpus: int
    gpus: int
    to_review: int


def totals(store: Store) -> Totals:
    (row,) = store.rows(
        "SELECT count(*) FILTER (WHERE state != 'queued') AS live,"
        " count(*) FILTER (WHERE state = 'queued') AS queued,"
        " coalesce(sum(json_array_length(gpus))"
        "  FILTER (WHERE state IN ('working', 'predicting')), 0) AS busy_gpus,"
        " (SELECT coalesce(sum(json_array_length(capacity, '$.gpus')), 0) FROM hosts) AS gpus"
        " FROM runs INDEXED BY runs_unfinished WHERE state != 'done'"
    )
    return Totals(**row, to_review=decisions.queue_length(store))


def version(store: Store) -> tuple[int, int]:
    """Differs once any connection has written, this one included."""
    return store.changes(), int(store.value("SELECT total_changes()"))


def newest_number(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(number), 0) FROM runs"))


def numbers(store: Store, where: Filter, order: str) -> list[int]:
    clause, values = where.sql()
    sql = f"SELECT number FROM runs WHERE {clause} ORDER BY {ORDERS[order]}"
    return [number for (number,) in store.execute(sql, *values)]


def numbered(store: Store, wanted: Sequence[int]) -> list[Run]:
    """These runs, in this order."""
    sql = "SELECT runs.* FROM json_each(?) AS w CROSS JOIN runs ON number = w.value ORDER BY w.key"
    return [Run(**row) for row in store.rows(sql, str(list(wanted)))]


def position(store: Store, where: Filter, order: str, run: Run) -> int | None:
    """The offset at which `runs.page` gives this run."""
    clause, values = where.sql()
    sql = f"SELECT number FROM runs WHERE {clause} ORDER BY {ORDERS[order]}"
    ordered = store.execute(sql, *values)
    try:
        return next((n for n, (number,) in enumerate(ordered) if number == run.number), None)
    finally:
        # An open cursor would hold the connection to this moment of the store.
        ordered.close()


def seconds_worked(run: Run, now: float) -> float:
    if run.seconds is not None:
        return run.seconds
    return 0.0 if run.started_at is None else max(0.0, (run.ended_at or now) - run.started_at)


def nearest_limit(run: Run, now: float) -> tuple[str, float] | None:
    """The budget that the run has used most of, and that share."""
    budgets = {
        "time": (seconds_worked(run, now), run.time_limit),
        "tokens": (run.tokens, run.token_limit),
        "cost": (run.cost or 0.0, run.cost_limit),
    }
    shares = [(name, used / limit) for name, (used, limit) in budgets.items() if limit]
    return max(shares, key=lambda named: named[1], default=None)


def newest_event(store: Store, run: Run, *types: str) -> int:
    """The number of the run's last entry of one of these types, or 0."""
    sql = "SELECT coalesce(max(seq), 0) FROM events WHERE run = ? AND type = ?"
    return max(int(store.value(sql, run.number, name)) for name in types)


def runnable_tasks(store: Store) -> list[str]:
    return [it.name for it in tasks.current(store) if it.state == "verified" and not it.withdrawn]
