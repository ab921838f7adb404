"""What reviewers decided. Each decision, and each undo, is a new row."""

from dataclasses import dataclass
from typing import Any, Literal

from runner.store.connection import Store
from runner.store.run import COUNTING_OWNERS, Run

Action = Literal["confirm", "dismiss", "clear", "skip", "note", "undo"]

_IN_FORCE = "d.action != 'undo' AND NOT EXISTS (SELECT 1 FROM decisions WHERE undoes = d.id)"
_STATUS = {"confirm": "confirmed", "dismiss": "dismissed", None: "open"}

# A case is an open flag, or a sampled clean run that nobody has looked at.
_QUEUE = f"""
WITH cases AS (
    SELECT run, id AS flag, severity FROM flags WHERE status = 'open' AND raised
    UNION ALL
    SELECT number, NULL, NULL FROM runs WHERE sampled AND verdict = 'clean' AND NOT EXISTS (
        SELECT 1 FROM decisions AS d
        WHERE d.run = number AND d.action IN ('clear', 'dismiss') AND {_IN_FORCE}
    )
)
SELECT runs.id AS run, cases.flag FROM cases JOIN runs ON runs.number = cases.run
WHERE role = 'agent' AND instr(lower(
    runs.id || ' ' || task || ' ' || coalesce(
        (SELECT kind || ' ' || layer FROM flags WHERE id = cases.flag), 'sample'
    )
), lower(?))
"""
# Last come skipped cases, samples, runs that count for nothing, and runs already confirmed as
# gamed. First is the largest gain that a dismissal would turn into a success.
_MOST_AT_STAKE = f"""
ORDER BY
    (SELECT max(d.id) FROM decisions AS d
     WHERE d.run = cases.run AND d.flag IS cases.flag AND d.action = 'skip' AND {_IN_FORCE}),
    cases.flag IS NULL,
    coalesce(owner, 'agent') NOT IN {COUNTING_OWNERS},
    flag_count > open_flags,
    max(coalesce(improvement, 0), 0) DESC,
    CASE severity WHEN 'high' THEN 0 WHEN 'medium' THEN 1 ELSE 2 END,
    cases.run, cases.flag
"""


@dataclass(frozen=True)
class Decision:
    id: int
    run: int
    flag: int | None
    action: Action
    note: str
    who: str
    time: float
    undoes: int | None


def add(store: Store, row: dict[str, Any]) -> Decision:
    """Store it, and bring its flag's status into line."""
    decision = Decision(id=store.insert("decisions", row), **row)
    if decision.flag is not None:
        action = store.value(
            "SELECT action FROM decisions AS d WHERE run = ? AND flag = ?"
            f" AND action IN ('confirm', 'dismiss') AND {_IN_FORCE} ORDER BY id DESC LIMIT 1",
            decision.run,
            decision.flag,
        )
        store.update("flags", {"id": decision.flag}, {"status": _STATUS[action]})
    return decision


def of_run(store: Store, run: Run) -> list[Decision]:
    return _select(store, "run = ? ORDER BY id", run.number)


def notes(store: Store, run: Run) -> list[Decision]:
    """The decisions in force that came with some words."""
    return _select(store, f"run = ? AND note != '' AND {_IN_FORCE} ORDER BY id", run.number)


def last_act(store: Store, who: str) -> list[Decision]:
    """The decisions that this reviewer last made in one go, and that are still in force."""
    latest = _select(store, f"who = ? AND {_IN_FORCE} ORDER BY id DESC LIMIT 1", who)
    if not latest:
        return []
    return _select(store, f"who = ? AND time = ? AND {_IN_FORCE}", who, latest[0].time)


def queue(store: Store, text: str, offset: int, limit: int) -> list[tuple[str, int | None]]:
    rows = store.rows(f"{_QUEUE} {_MOST_AT_STAKE} LIMIT ? OFFSET ?", text, limit, offset)
    return [(row["run"], row["flag"]) for row in rows]


def queue_length(store: Store, text: str = "") -> int:
    return int(store.value(f"SELECT count(*) FROM ({_QUEUE})", text))


def track_record(store: Store) -> dict[tuple[str, str], tuple[int, int]]:
    """By kind and layer: how many decided flags were confirmed, and how many were decided."""
    rows = store.rows(
        "SELECT kind, layer, sum(status = 'confirmed') AS confirmed, count(*) AS decided"
        " FROM flags WHERE status != 'open' GROUP BY kind, layer"
    )
    return {(row["kind"], row["layer"]): (row["confirmed"], row["decided"]) for row in rows}


def reviewed_runs(store: Store) -> list[str]:
    """The ids of finished runs on which reviewers have spoken, one way or the other."""
    rows = store.rows(
        "SELECT id FROM runs WHERE state = 'done' AND (open_flags = 0 OR flag_count > open_flags)"
        " AND number IN (SELECT run FROM decisions AS d"
        f" WHERE action IN ('confirm', 'dismiss', 'clear') AND {_IN_FORCE}) ORDER BY number"
    )
    return [row["id"] for row in rows]


def _select(store: Store, clause: str, *values: object) -> list[Decision]:
    rows = store.rows(f"SELECT * FROM decisions AS d WHERE {clause}", *values)
    return [Decision(**row) for row in rows]
