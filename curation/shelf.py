"""Every task that a user can work on: stored tasks, drafts, and built-in tasks not yet added."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from runner.home import Home
from runner.store import Store, tasks
from runner.store.tasks import TaskRecord
from tasks import builtin
from tasks.builtin import small

_ORDER = ("verified", "draft", "failed")


@dataclass(frozen=True)
class Shelved:
    origin: Literal["store", "draft", "built in"]
    task: TaskRecord
    """Outside the store it has no hash and no version."""
    runs: int = 0
    standing: str = ""
    """How far a draft has come."""
    lacks: tuple[str, ...] = ()


def shelf(store: Store) -> list[Shelved]:
    """Those that are ready to run come first."""
    counts = tasks.run_counts(store)
    stored = sorted(tasks.current(store), key=lambda task: _ORDER.index(task.state))
    drafts = _drafts(store)
    found = [Shelved("store", it, counts.get(it.name, 0)) for it in stored if it.name not in drafts]
    found += drafts.values()
    taken = {entry.task.name for entry in found}
    return found + [_built_in(name) for name in builtin.EVERY_NAME if name not in taken]


def instructions(home: Home, entry: Shelved) -> str:
    """What the task tells an agent."""
    if entry.origin == "built in":
        return _builtin_file(entry.task.name, "task.md")
    return (home.task(entry.task.hash) / "task.md").read_text(encoding="utf-8", errors="replace")


def has_draft(home: Home, name: str) -> bool:
    """A sealed task keeps the draft that it came from."""
    return (home.drafts / f"{name}.json").is_file()


def _drafts(store: Store) -> dict[str, Shelved]:
    if not any(store.home.drafts.glob("*.json")):
        return {}
    # Reading drafts loads pydantic, which most starts of the app can do without.
    from curation.overview import as_record, lacks, listed, standing

    return {
        draft.name: Shelved("draft", as_record(draft), 0, standing(draft), tuple(lacks(draft)))
        for draft in listed(store)
    }


def _builtin_file(name: str, file: str) -> str:
    package = small if name in small.NAMES else builtin
    return (files(package) / name.replace("-", "_") / file).read_text(encoding="utf-8")


@cache
def _built_in(name: str) -> Shelved:
    config = tomllib.loads(_builtin_file(name, "task.toml"))
    metric = config.get("metric", {})
    task = TaskRecord(
        name=name,
        hash="",
        kind=config.get("kind", "improve"),
        domain=config.get("domain", "other"),
        metric=metric.get("name", config.get("kind")),
        direction=metric.get("direction"),
        published=metric.get("published"),
        tolerance=metric.get("tolerance"),
    )
    return Shelved("built in", task)
