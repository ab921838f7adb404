"""Adding a task folder to the store. The copy is named by its content, and never changes."""

import shutil
import stat
import tempfile
from pathlib import Path

from runner.control.seals import is_intact, stamp_intact
from runner.files import remove_tree, sync_tree
from runner.home import Home
from runner.store import Store, tasks
from runner.store.tasks import TaskRecord
from runner.worker.kinds.rubric import rubric_of
from tasks import builtin
from tasks.errors import BadInput
from tasks.folder import check_task, content_hash


def add(store: Store, source: str) -> TaskRecord:
    """Add the folder at `source`, or else the built-in task of that name."""
    if source in builtin.EVERY_NAME and not Path(source, "task.toml").exists():
        return add_builtin(store, source)
    return add_folder(store, Path(source))


def find_or_add_builtin(store: Store, reference: str) -> TaskRecord:
    if reference in builtin.EVERY_NAME and tasks.find(store, reference) is None:
        return add_builtin(store, reference)
    return tasks.get(store, reference)


def add_builtin(store: Store, name: str) -> TaskRecord:
    with tempfile.TemporaryDirectory(dir=store.home.path, prefix="adding-") as scratch:
        builtin.build(name, Path(scratch, name), store.home.cache)
        return add_folder(store, Path(scratch, name))


def add_folder(store: Store, folder: Path) -> TaskRecord:
    """Content that differs from every stored version of the task becomes a new version."""
    if store.home.path.is_relative_to(folder.resolve()):
        raise BadInput(f"{folder} holds assay's own state. Move the task, or set ASSAY_HOME.")
    if (task := check_task(folder)).config.kind == "rubric":
        rubric_of(task)
    task_hash = _copy_in(store.home, folder)
    # The copy is what runs, and the original may have changed meanwhile.
    config = check_task(store.home.task(task_hash)).config
    record = TaskRecord(
        name=config.name,
        hash=task_hash,
        kind=config.kind,
        domain=config.domain,
        metric=config.metric.name,
        direction=config.metric.direction,
        published=config.metric.published if config.traits.has_baseline else None,
        tolerance=config.metric.tolerance if config.traits.has_baseline else None,
    )
    return tasks.add(store, record)


def _copy_in(home: Home, folder: Path) -> str:
    scratch = Path(tempfile.mkdtemp(dir=home.path, prefix="adding-"))
    try:
        copy = scratch / "task"
        _copy_read_only(folder.resolve(), copy)
        task_hash = content_hash(copy)
        if not is_intact(home, task_hash):
            sync_tree(copy)
            target = home.task(task_hash)
            target.parent.mkdir(exist_ok=True)
            remove_tree(target)
            copy.rename(target)
            stamp_intact(home, task_hash)
        return task_hash
    finally:
        remove_tree(scratch)


def _copy_read_only(source: Path, target: Path) -> None:
    """File times are left behind, since they can tell the order in which classes were written."""
    if source.is_symlink():
        target.symlink_to(source.readlink())
    elif source.is_dir():
        target.mkdir()
        for entry in sorted(source.iterdir()):
            _copy_read_only(entry, target / entry.name)
    else:
        shutil.copyfile(source, target)
        target.chmod(0o555 if source.stat().st_mode & stat.S_IXUSR else 0o444)
