"""What `assay hosts add` and `check` try out on a host."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from runner import gpus, sandbox
from runner.home import Home
from runner.sandbox.base import Limits, SandboxSpec
from tasks.errors import AssayError
from tasks.folder import Task
from tasks.schema import TaskConfig

_PROBE = "import time; time.sleep(120)  # assay's logout probe"
_EMPTY_TASK = {
    "format": 1,
    "name": "probe",
    "commands": {"train": "true", "predict": "true"},
    "metric": {"name": "accuracy", "direction": "max", "published": 1},
}


def sandbox_problem(home: Home, name: str) -> str | None:
    """Opens one, with a GPU if there is any. Opening checks that it sees that device alone."""
    backend = sandbox.backend(name, home.environments)
    if problem := backend.problem():
        return problem
    try:
        task = Task(home.path, TaskConfig.model_validate(_EMPTY_TASK))
        with tempfile.TemporaryDirectory(dir=home.path) as scratch:
            spec = SandboxSpec(
                run="probe",
                environment=backend.prepare(task, lambda _: None),
                scratch=Path(scratch, "sandbox"),
                limits=Limits(memory=2**30, disk=2**30, processes=64),
                workdir="/tmp",
                gpus=[gpu.uuid for gpu in gpus.read_gpus()[:1]],
            )
            opened = backend.open(spec)
            try:
                status = opened.start("python -c ''", lambda *_: None).wait(60)
            finally:
                opened.close()
    except AssayError as error:
        return str(error)
    return None if status == 0 else "Python does not start inside it."


def leave_probe() -> int:
    """A process that is detached as a worker is, to be looked for after logging out."""
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-I", "-c", _PROBE]
    probe = subprocess.Popen(
        command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )
    return probe.pid


def end_probe(pid: int) -> bool:
    """Whether it had survived."""
    with suppress(psutil.Error, ProcessLookupError):
        if _PROBE in psutil.Process(pid).cmdline():
            os.kill(pid, signal.SIGKILL)
            return True
    return False
