"""A backup is a folder that works as ASSAY_HOME. It is safe to take while runs are live."""

import os
import shutil
import tempfile
from pathlib import Path

from runner.files import remove_tree
from runner.home import Home
from runner.store import Store
from runner.worker.copying import Copy
from runner.worker.folder import RunFolder
from tasks.errors import BadInput
from tasks.tree import require_unused

_NOT_KEPT = ("assay.db", "environments", "cache", "logs", "runs", "scheduler.", "adding-")


def back_up(store: Store, destination: Path) -> Path:
    """The database is copied first. What it knows of is on disk already, and only grows."""
    home, destination = store.home, destination.expanduser().resolve()
    if destination.is_relative_to(home.path):
        raise BadInput(f"{destination} is inside the store. Choose a folder outside {home.path}.")
    require_unused(destination)
    destination.parent.mkdir(parents=True, exist_ok=True)
    partial = Home(Path(tempfile.mkdtemp(dir=destination.parent, prefix=f".{destination.name}-")))
    try:
        store.copy_to(partial.database)
        for entry in home.path.iterdir():
            if not entry.name.startswith(_NOT_KEPT):
                _copy(entry, partial.path / entry.name)
        for folder in home.path.glob("runs/*/"):
            _copy_run(RunFolder(folder), RunFolder(partial.run(folder.name)))
        os.sync()
        partial.path.replace(destination)
    finally:
        remove_tree(partial.path)
    return destination


def _copy_run(source: RunFolder, target: RunFolder) -> None:
    """The journal goes first, so that every file that it speaks of was whole when it was copied."""
    target.path.mkdir(parents=True)
    _copy(source.journal, target.journal)
    for entry in source.path.iterdir():
        if entry not in (source.journal, source.scratch, source.shell, source.lock):
            _copy(entry, target.path / entry.name)


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        copy = Copy()
        copy.earlier = copy  # Files that snapshots share stay shared.
        copy.tree(source, target)
    elif source.is_file():
        shutil.copyfile(source, target)
