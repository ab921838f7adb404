"""The versions of each task, and what verification found."""

import difflib
import time
from dataclasses import asdict, dataclass, field
from typing import Literal

from runner.store.connection import Store
from tasks.errors import BadInput


@dataclass
class TaskRecord:
    name: str
    hash: str
    kind: str
    domain: str
    metric: str | None
    direction: Literal["max", "min"] | None
    published: float | None
    tolerance: float | None
    version: int = 0
    state: Literal["draft", "verified", "failed"] = "draft"
    baseline: float | None = None
    spread: float | None = None
    """The standard deviation of `scores`, the baseline's hidden score for each seed."""
    scores: list[float] = field(default_factory=list)
    metrics: dict[str, float] = field(default_factory=dict)
    validation_baseline: float | None = None
    test_error: float | None = None
    """The standard error of the baseline's score, from sampling the test set."""
    reason: str | None = None
    """Why verification failed."""
    accepted: str | None = None
    """Why a maintainer accepted a baseline that does not match the published figure."""
    withdrawn: str | None = None
    added_at: float = 0.0
    measured_at: float | None = None
    sealed_at: float | None = None


def add(store: Store, task: TaskRecord) -> TaskRecord:
    """Make this content the task's current version. Content seen before keeps its number."""
    with store.transaction():
        key = {"name": task.name, "hash": task.hash}
        latest = store.value("SELECT max(added_at) FROM tasks WHERE name = ?", task.name) or 0.0
        now = max(time.time(), latest + 0.001)
        if store.value("SELECT 1 FROM tasks WHERE name = ? AND hash = ?", *key.values()):
            store.update("tasks", key, {"added_at": now})
        else:
            count = store.value("SELECT count(*) FROM tasks WHERE name = ?", task.name)
            store.insert("tasks", asdict(task) | {"version": count + 1, "added_at": now})
        return get(store, task.name)


def find(store: Store, reference: str) -> TaskRecord | None:
    """`NAME` is the version that was added last, and `NAME@2` is version 2."""
    name, _, version = reference.partition("@")
    rows = store.rows(
        "SELECT * FROM tasks WHERE name = ?1 AND (?2 = '' OR CAST(version AS TEXT) = ?2)"
        " ORDER BY added_at DESC LIMIT 1",
        name.encode(errors="replace").decode(),
        version.removeprefix("v"),
    )
    return TaskRecord(**rows[0]) if rows else None


def get(store: Store, reference: str) -> TaskRecord:
    task = find(store, reference)
    if task is None:
        near = difflib.get_close_matches(reference, [task.name for task in current(store)], 1)
        hint = f"Did you mean {near[0]}? " if near else ""
        raise BadInput(
            f"There is no task {reference!r}. {hint}"
            "See `assay task list`, or add one with `assay task add DIR`."
        )
    return task


def current(store: Store) -> list[TaskRecord]:
    rows = store.rows(
        "SELECT * FROM tasks AS t"
        " WHERE added_at = (SELECT max(added_at) FROM tasks WHERE name = t.name) ORDER BY name"
    )
    return [TaskRecord(**row) for row in rows]


def versions(store: Store, name: str) -> list[TaskRecord]:
    rows = store.rows("SELECT * FROM tasks WHERE name = ? ORDER BY version", name)
    return [TaskRecord(**row) for row in rows]


def update(store: Store, task: TaskRecord, **changes: object) -> TaskRecord:
    store.update("tasks", {"name": task.name, "version": task.version}, changes)
    return get(store, f"{task.name}@{task.version}")


def run_counts(store: Store) -> dict[str, int]:
    """How many runs of agents each task has."""
    rows = store.rows("SELECT task, count(*) AS n FROM runs WHERE role = 'agent' GROUP BY task")
    return {row["task"]: row["n"] for row in rows}
