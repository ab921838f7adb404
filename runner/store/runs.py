"""Adding, finding and changing runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from runner.store.connection import Store, marks
from runner.store.run import Run
from tasks.errors import BadInput

ORDERS = {
    "newest": "number DESC",
    "oldest": "number",
    "state": "state = 'done', state = 'queued', number DESC",
    "task": "task, number DESC",
    "agent": "agent, number DESC",
    "improvement": "improvement DESC NULLS LAST, number DESC",
    "flags": "flag_count DESC, number DESC",
}
_SEARCHED = ("id", "task", "agent", "state", "model", "host", "campaign", "verdict", "owner")


@dataclass(frozen=True)
class Filter:
    """Which runs to list. Each word of `text` must occur in one of a run's names or states."""

    text: str = ""
    role: str | None = None
    task: str | None = None
    task_version: int | None = None
    agent: str | None = None
    state: str | None = None
    campaign: str | None = None

    def sql(self) -> tuple[str, list[object]]:
        exact = {k: v for k, v in vars(self).items() if k != "text" and v is not None}
        words = self.text.lower().split()
        haystack = " || ' ' || ".join(f"coalesce({column}, '')" for column in _SEARCHED)
        clauses = [f"{column} = ?" for column in exact]
        clauses += [f"instr(lower({haystack}), ?)"] * len(words)
        return " AND ".join(clauses) or "1", [*exact.values(), *words]


def add(store: Store, run: Run) -> Run:
    """Give the run its number and id, and store it."""
    with store.transaction():
        run.number = store.value("SELECT coalesce(max(number), 0) + 1 FROM runs")
        run.id = f"r{run.number}"
        store.insert("runs", vars(run))
    return run


def update(store: Store, run: Run, **changes: object) -> None:
    """Change these fields, in the store and on `run`."""
    if changes:
        store.update("runs", {"number": run.number}, changes)
        vars(run).update(changes)


def find(store: Store, run_id: str) -> Run | None:
    return next(iter(_select(store, "id = ?", run_id.encode(errors="replace").decode())), None)


def get(store: Store, run_id: str) -> Run:
    run = find(store, run_id)
    if run is None:
        raise BadInput(f"There is no run {run_id!r}. See `assay runs list`.")
    return run


def by_number(store: Store, number: int) -> Run:
    return _select(store, "number = ?", number)[0]


def page(
    store: Store, where: Filter, order: str = "newest", offset: int = 0, limit: int = -1
) -> list[Run]:
    clause, values = where.sql()
    ordered = f"ORDER BY {ORDERS[order]}"
    # Skipping over numbers alone reads an index, not whole rows.
    numbers = f"SELECT number FROM runs WHERE {clause} {ordered} LIMIT ? OFFSET ?"
    return _select(store, f"number IN ({numbers}) {ordered}", *values, limit, offset)


def count(store: Store, where: Filter) -> int:
    clause, values = where.sql()
    return int(store.value(f"SELECT count(*) FROM runs WHERE {clause}", *values))


def unfinished(store: Store, *states: str) -> list[Run]:
    """Oldest first. With no `states`, every run that is not done."""
    narrowed = f"AND state IN ({marks(states)})" if states else ""
    found = _select(store, f"state != 'done' {narrowed}", *states)
    return sorted(found, key=lambda run: run.number)


def count_unfinished(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM runs WHERE state != 'done'"))


def retry(store: Store, run: Run) -> Run | None:
    """The run that was started in place of this one."""
    return next(iter(_select(store, "retry_of = ?", run.id)), None)


def with_retries(store: Store, run_ids: Sequence[str]) -> list[Run]:
    """These runs, each followed by its retries."""
    found = []
    for run_id in run_ids:
        run: Run | None = get(store, run_id)
        while run is not None:
            found.append(run)
            run = retry(store, run) if run.state == "done" else None
    return found


def replays(store: Store, run: Run) -> list[Run]:
    return _select(store, "role = 'replay' AND replay_of = ? ORDER BY number", run.id)


def _select(store: Store, clause: str, *values: object) -> list[Run]:
    return [Run(**row) for row in store.rows(f"SELECT * FROM runs WHERE {clause}", *values)]
