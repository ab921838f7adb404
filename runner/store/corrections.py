"""What maintainers corrected: withdrawn tasks and mended scorers. Each is a new row."""

import time
from dataclasses import dataclass
from typing import Any, Literal

from runner.store.connection import Store

Action = Literal["withdraw", "restore", "rescore"]


@dataclass(frozen=True)
class Correction:
    id: int
    task: str
    version: int | None
    """None for every version. Of a rescoring, the version that the runs had before."""
    action: Action
    reason: str
    who: str
    time: float
    changes: list[dict[str, Any]]
    """Of a rescoring: each run's figures `before` and `after`."""


def add(
    store: Store,
    task: str,
    version: int | None,
    action: Action,
    reason: str,
    who: str,
    changes: list[dict[str, Any]] | None = None,
) -> Correction:
    row = {"task": task, "version": version, "action": action, "reason": reason, "who": who}
    number = store.insert("corrections", row | {"time": time.time(), "changes": changes or []})
    return Correction(**store.rows("SELECT * FROM corrections WHERE id = ?", number)[0])


def every(store: Store) -> list[Correction]:
    return [Correction(**row) for row in store.rows("SELECT * FROM corrections ORDER BY id")]


def withdrawn_names(store: Store) -> dict[str, str]:
    """The tasks that are withdrawn as a whole, with the reasons. Imported runs follow this."""
    rows = store.rows(
        "SELECT task, action, reason, max(id) FROM corrections"
        " WHERE version IS NULL AND action IN ('withdraw', 'restore') GROUP BY task"
    )
    return {row["task"]: row["reason"] for row in rows if row["action"] == "withdraw"}
