"""Proof that a stored task is still what was added."""

import hashlib

from runner.files import write_atomically
from runner.home import Home
from runner.store.tasks import TaskRecord
from tasks.errors import BadInput
from tasks.folder import Task, load_task
from tasks.tree import content_hash, walk


def open_sealed(home: Home, record: TaskRecord) -> Task:
    """The task's folder, unless its content no longer matches its hash."""
    if not is_intact(home, record.hash):
        raise BadInput(
            f"The files of {record.name} v{record.version} in {home.task(record.hash)} were "
            "changed or removed. Add the original folder again with `assay task add DIR`."
        )
    return load_task(home.task(record.hash))


def is_intact(home: Home, task_hash: str) -> bool:
    """Reads the files only if one was touched since they last matched."""
    folder = home.task(task_hash)
    if not folder.is_dir():
        return False
    stamp, now = folder.with_suffix(".stamp"), _fingerprint(home, task_hash)
    if stamp.exists() and stamp.read_text() == now:
        return True
    if content_hash(folder) != task_hash:
        return False
    write_atomically(stamp, now)
    return True


def stamp_intact(home: Home, task_hash: str) -> None:
    """For a caller that has just hashed the folder."""
    write_atomically(home.task(task_hash).with_suffix(".stamp"), _fingerprint(home, task_hash))


def _fingerprint(home: Home, task_hash: str) -> str:
    """A file's change time moves with every write, and no program can set it back."""
    digest = hashlib.sha256()
    for path, _ in sorted(walk(home.task(task_hash))):
        status = path.lstat()
        digest.update(ascii((path, status.st_ino, status.st_size, status.st_ctime_ns)).encode())
    return digest.hexdigest()
