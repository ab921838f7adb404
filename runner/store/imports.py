"""Runs that came from a file."""

from collections import Counter

from runner.store.connection import Store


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
