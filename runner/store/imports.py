"""Runs that came from a file."""

import json
from collections import Counter
from collections.abc import Sequence

from runner.store.connection import Store, marks
from runner.store.run import Run


def add(store: Store, new: Sequence[Run]) -> None:
    """In one statement, since the scheduler waits for as long as an import writes."""
    blank = vars(Run("", ""))
    names = list(blank)
    as_json = [name for name in names if isinstance(blank[name], list | dict)]
    empty = {name: json.dumps(blank[name]) for name in as_json}
    with store.transaction():
        first = store.value("SELECT coalesce(max(number), 0) + 1 FROM runs")
        rows = []
        for number, run in enumerate(new, first):
            row = vars(run) | {"number": number, "id": f"r{number}"}
            for name in as_json:
                row[name] = json.dumps(row[name]) if row[name] else empty[name]
            rows.append(tuple(row.values()))
        store.execute_many(f"INSERT INTO runs ({', '.join(names)}) VALUES ({marks(names)})", rows)


def fingerprints(store: Store) -> Counter[tuple[str, str, str]]:
    """How many imported runs there are of each task, agent and fingerprint."""
    sql = "SELECT task, agent, json_extract(spec, '$.fingerprint') FROM runs WHERE imported"
    return Counter(store.execute(sql))


def directions(store: Store) -> dict[str, str]:
    """Of every task that has a record or a run, by name."""
    of_runs = "SELECT DISTINCT task, direction FROM runs WHERE imported"
    of_tasks = "SELECT name, direction FROM tasks WHERE direction IS NOT NULL ORDER BY added_at"
    return dict(store.execute(of_runs)) | dict(store.execute(of_tasks))


def has_task(store: Store, name: str) -> bool:
    return bool(store.execute("SELECT 1 FROM runs WHERE imported AND task = ?", name).fetchone())
