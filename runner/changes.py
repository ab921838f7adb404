"""What a run did to its repository, for a person to read. No link in a snapshot is followed."""

import difflib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from audit.work.tree import Tree
from runner.control.evidence import workspace
from runner.home import Home
from runner.store import Store
from runner.store.run import Run
from runner.worker.folder import RunFolder
from runner.worker.snapshots import SMALL_FILE

MAX_LINES = 2000


def diff(home: Home, run: Run, before: str | None, after: str) -> list[str] | None:
    """A unified diff of two snapshots, or None if one is not on this machine.

    With `before` None, the comparison is with the task's own repository.
    """
    old, new = _folder(home, run, before), _folder(home, run, after)
    if not (old.is_dir() and new.is_dir()):
        return None
    lines = list(islice(_diff(Tree(old), Tree(new)), MAX_LINES + 1))
    if len(lines) > MAX_LINES:
        lines[-1] = f"… cut at {MAX_LINES:,} lines"
    return lines


def last_snapshot(store: Store, run: Run) -> str | None:
    folder = workspace(store, run)
    return folder.name if folder else None


def source(store: Store, run: Run, path: str) -> list[str] | None:
    """The lines of a file as the audit saw it, or None if the workspace holds no such text."""
    text = Tree(workspace(store, run)).text(path)
    return None if text is None else text.removesuffix("\n").split("\n")


def _folder(home: Home, run: Run, snapshot: str | None) -> Path:
    if snapshot is None:
        return home.task(run.task_hash or "") / "repo"
    return RunFolder(home.run(run.id)).snapshots / snapshot


def _diff(old: Tree, new: Tree) -> Iterator[str]:
    """Edits come first, since new files are mostly what training wrote."""
    paths = old.files.keys() | new.files.keys()
    for path in sorted(paths, key=lambda path: (path not in old.files, path)):
        sizes = [tree.files[path].st_size for tree in (old, new) if path in tree.files]
        # Older snapshots keep only their small files, so a large one would seem to come and go.
        if max(sizes) > SMALL_FILE or old.same(path, new):
            continue
        before, after = (tree.text(path) if path in tree.files else "" for tree in (old, new))
        state = "added" if path not in old.files else "changed" if path in new.files else "removed"
        yield f"{state} {path}"
        if before is not None and after is not None:
            edits = difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm="")
            yield from islice(edits, 2, None)
