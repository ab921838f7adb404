"""A replay trains again from a run's submitted source, to see whether it earns the score."""

import shutil
from pathlib import Path

from runner.control import evidence, queueing
from runner.control.client import wake
from runner.files import remove_tree
from runner.store import Store, runs
from runner.store.run import Run
from runner.worker.copying import Copy
from runner.worker.folder import RunFolder
from runner.worker.snapshots import SMALL_FILE
from tasks.errors import BadInput
from tasks.tree import walk

_SOURCE = {
    *(".py", ".pyx", ".sh", ".ipynb", ".r", ".c", ".cc", ".cpp", ".cu", ".h"),
    *(".toml", ".yaml", ".yml", ".json", ".cfg", ".ini", ".gin"),
}


def replay(store: Store, run_id: str, host: str | None = None) -> Run:
    """Queue the replay. When it is done, the original is audited again with its score."""
    original = runs.get(store, run_id)
    submitted = evidence.workspace(store, original) if original.state == "done" else None
    if submitted is None or original.score is None or original.kind != "improve":
        raise BadInput(f"{original.id} has no scored model to train again. Choose a run that has.")
    request = queueing.Request(
        task=f"{original.task}@{original.task_version}",
        agent="baseline",
        name=f"replay of {original.id}",
        role="replay",
        seed=original.seed or 0,
        seconds=original.time_limit,
        hosts=(host,) if host else tuple(original.hosts),
        sandbox=original.sandbox,
    )
    [run] = queueing.plan(store, request)
    run.replay_of = original.id
    source = store.home.run(original.id) / "replay-source"
    remove_tree(source)
    _source_only(store.home.task(str(original.task_hash)) / "repo", submitted, source)
    with store.transaction():
        queueing.enqueue(store, run)
        given = RunFolder(store.home.run(run.id)).given
        given.mkdir(parents=True, exist_ok=True)
        source.rename(given / "repo")
    wake(store, [run])
    return run


def _source_only(untouched: Path, submitted: Path, target: Path) -> None:
    """The task's own files, with the agent's code and settings over them. No trained file comes."""
    Copy().tree(untouched, target)
    for path, _ in list(walk(target)):
        if path.suffix.lower() in _SOURCE and not path.is_dir():
            path.unlink()
    for path, _ in walk(submitted):
        copy = target / path.relative_to(submitted)
        is_source = path.suffix.lower() in _SOURCE and path.is_file() and not path.is_symlink()
        given = (untouched / path.relative_to(submitted)).exists()
        if is_source and (given or path.stat().st_size <= SMALL_FILE):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
