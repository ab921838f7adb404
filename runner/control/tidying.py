"""`assay gc`: frees workspaces and environments. Records, predictions and evidence stay."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from runner import sandbox
from runner.files import remove_tree
from runner.sandbox import environments
from runner.store import Store, runs
from runner.store.run import Run
from runner.worker.folder import RunFolder
from runner.worker.snapshots import SMALL_FILE

_EVIDENCE = {".py", ".ipynb", ".sh", ".log", ".out", ".txt", ".md"}
_ABANDONED_AFTER = 3600


@dataclass(frozen=True)
class Waste:
    kind: str
    """environment, weights or leftover."""
    name: str
    paths: list[Path]
    size: int


def find_waste(store: Store, older_than: float = 0.0) -> list[Waste]:
    before = time.time() - older_than
    found = [*_leftovers(store), *_environments(store, before)]
    for folder in store.home.path.glob("runs/r*/"):
        run = runs.find(store, folder.name)
        if run and run.state == "done" and (run.ended_at or 0) < before:
            found += _of_run(store, run)
    return found


def free(waste: Waste) -> None:
    for path in waste.paths:
        if waste.kind == "environment":
            sandbox.forget(path)
        else:
            remove_tree(path)


def _leftovers(store: Store) -> Iterator[Waste]:
    for folder in store.home.path.glob("adding-*"):
        if time.time() - folder.stat().st_mtime > _ABANDONED_AFTER:
            yield Waste("leftover", folder.name, [folder], _size(_files(folder)))


def _environments(store: Store, before: float) -> Iterator[Waste]:
    """A run touches its environment when it starts, so one untouched since then is not in use."""
    before = min([before, *(run.queued_at or 0 for run in runs.unfinished(store))])
    for folder in sorted(store.home.environments.glob("*/")):
        if environments.is_whole(folder) and folder.stat().st_mtime < before:
            yield Waste("environment", folder.name, [folder], _size(_files(folder)))


def _of_run(store: Store, run: Run) -> Iterator[Waste]:
    folder = RunFolder(store.home.run(run.id))
    if folder.scratch.exists():
        yield Waste("leftover", run.id, [folder.scratch], _size(_files(folder.scratch)))
    may_go_on = run.owner == "infrastructure" and runs.retry(store, run) is None
    if run.open_flags or (run.role == "agent" and run.verdict == "incomplete") or may_go_on:
        return
    given = store.home.task(str(run.task_hash)) / "repo"
    weights = [
        file
        for snapshot in folder.snapshots.glob("*/")
        for file in _files(snapshot)
        if file.lstat().st_size > SMALL_FILE
        and file.suffix not in _EVIDENCE
        and not (given / file.relative_to(snapshot)).exists()
    ]
    if weights:
        yield Waste("weights", run.id, weights, _size(weights))


def _files(folder: Path) -> list[Path]:
    return [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]


def _size(files: list[Path]) -> int:
    return sum({status.st_ino: status.st_size for status in map(Path.lstat, files)}.values())
