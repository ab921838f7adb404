"""Frozen results. None is ever changed."""

import json
from typing import Any

from runner.store.connection import Store


def add(store: Store, name: str, time: float, who: str, runs: int, digest: str, body: str) -> None:
    row = {"name": name, "time": time, "who": who, "runs": runs, "digest": digest, "body": body}
    store.insert("freezes", row)


def body(store: Store, name: str) -> str | None:
    row = store.execute("SELECT body FROM freezes WHERE name = ?", name).fetchone()
    return str(row[0]) if row else None


def every(store: Store) -> list[dict[str, Any]]:
    return store.rows("SELECT name, time, who, runs, digest FROM freezes ORDER BY time")


def decisions_on(store: Store, run_ids: list[str]) -> list[dict[str, Any]]:
    """What reviewers decided about these runs, with the kind and place of each flag."""
    return store.rows(
        'SELECT d.id, runs.id AS run, flags.kind, flags."where", action, note, who, time, undoes'
        " FROM decisions AS d JOIN runs ON runs.number = d.run"
        " LEFT JOIN flags ON flags.id = d.flag"
        " WHERE runs.id IN (SELECT value FROM json_each(?)) ORDER BY d.id",
        json.dumps(run_ids),
    )
