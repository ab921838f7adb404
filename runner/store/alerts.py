"""The alerts that the user's command has been told of."""

from collections.abc import Sequence

from runner.store.connection import Store

Key = tuple[str, str]


def keep_only(store: Store, standing: Sequence[Key]) -> list[Key]:
    """Forget the alerts that have passed, remember the rest, and return those that are new."""
    with store.transaction():
        known = {(row["event"], row["subject"]) for row in store.rows("SELECT * FROM alerts")}
        new = [key for key in standing if key not in known]
        gone = list(known.difference(standing))
        store.execute_many("DELETE FROM alerts WHERE event = ? AND subject = ?", gone)
        store.execute_many("INSERT INTO alerts VALUES (?, ?)", new)
    return new


def first_waiting(store: Store, beginning: str) -> tuple[str, str] | None:
    """The id and the reason of the oldest run whose reason to wait begins so."""
    rows = store.rows(
        "SELECT id, waiting FROM runs INDEXED BY runs_unfinished"
        " WHERE state != 'done' AND instr(waiting, ?) = 1 ORDER BY number LIMIT 1",
        beginning,
    )
    return (rows[0]["id"], rows[0]["waiting"]) if rows else None
