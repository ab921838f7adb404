"""Starting a worker on this host, and telling whether it lives."""

import fcntl
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

from runner.files import write_atomically
from runner.keys import without_keys
from runner.worker.folder import RunFolder
from tasks.errors import BadInput


def spawn(
    folder: RunFolder, keys: Mapping[str, str], on_exit: Callable[[], None] = lambda: None
) -> None:
    """Start the run's worker, unless it has one. It outlives this process."""
    with folder.lock.open("a") as lock, folder.log.open("ab") as log:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        # The child inherits the lock, so the run is never without one in between.
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "runner.worker", folder.path, str(lock.fileno())],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            env=without_keys(os.environ),
            cwd=folder.path,
            start_new_session=True,
        )
    assert worker.stdin is not None
    with suppress(BrokenPipeError), worker.stdin as pipe:
        pipe.write(json.dumps(dict(keys)).encode())

    def reap() -> None:
        worker.wait()
        on_exit()

    threading.Thread(target=reap, daemon=True).start()


def is_alive(folder: RunFolder) -> bool:
    try:
        with folder.lock.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def open_shell(folder: RunFolder, who: str) -> list[str]:
    """Have the journal say who came, and return the command that lets them in."""
    try:
        command: list[str] = json.loads(folder.shell.read_text())
    except (FileNotFoundError, ValueError):
        raise BadInput("The run's sandbox is not open. Try again while it is at work.") from None
    write_atomically(folder.touched, who)
    return command
