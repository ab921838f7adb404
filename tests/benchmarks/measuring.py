"""What the benchmarks share: taking turns, timing a command, and a figure beside its goal."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from runner.home import Home
from runner.store import Store
from tests.rigs import tiny

ASSAY = Path(sys.executable).with_name("assay")
MB = 10**6


class NotMeasured(Exception):
    """A peer or an engine is missing. The message says which, and how to get it."""


@dataclass(frozen=True)
class Figure:
    what: str
    measured: str
    goal: str = ""
    met: bool = False

    def __str__(self):
        if not self.goal:
            return f"{'':<7}{self.what}: {self.measured}."
        verdict = "met" if self.met else "MISSED"
        return f"{verdict:<7}{self.what}: {self.measured}. Goal: {self.goal}."


def show_time(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def faster(what, ours, theirs, goal):
    measured = f"{show_time(ours)} against {show_time(theirs)}: {theirs / ours:.1f}x faster"
    return Figure(what, measured, f"{goal}x faster", theirs / ours >= goal)


def within(what, ours, theirs, goal, show=show_time):
    measured = f"{show(ours)} against {show(theirs)}: {ours / theirs:.2f}x"
    return Figure(what, measured, f"within {goal}x", ours / theirs <= goal)


def under(what, value, goal, show=show_time):
    return Figure(what, show(value), f"under {show(goal)}", value < goal)


def show_share(share):
    return f"{share:.1%} of a core"


def show_size(size):
    return f"{size / MB:,.0f} MB"


def take_turns(repeats, *trials):
    """What each trial returned in each round. A first round warms the caches, and is dropped."""
    rounds = [[trial() for trial in trials] for _ in range(1 + repeats)]
    return list(zip(*rounds[1:], strict=True))


def medians(repeats, *trials):
    return [statistics.median(taken) for taken in take_turns(repeats, *trials)]


@dataclass(frozen=True)
class Ran:
    seconds: float
    memory: int
    """The peak, in bytes. It is never less than this process's own."""
    output: str


def timed(*command, cwd=None, variables=None):
    """Run a command, which must succeed."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": errors}
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, env=os.environ | (variables or {}), **streams)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        assert process.returncode == 0, f"{command}:\n{output.read()}{errors.read()}"
        return Ran(seconds, usage.ru_maxrss * 1024, output.read())


def assay(store, *arguments, variables=None):
    variables = {"ASSAY_HOME": str(store.home.path)} | (variables or {})
    return timed(ASSAY, *arguments, variables=variables)


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="assay-bench-") as folder:
        yield Path(folder)


@contextmanager
def new_store():
    with scratch() as folder, Store(Home(folder)) as store:
        yield store


@contextmanager
def store_with_task(**how):
    """A store that holds the sealed task `tiny`."""
    with new_store() as store, scratch() as folder:
        tiny.sealed_task(store, folder, **how)
        yield store


def until_scheduler_left(store):
    tiny.until(lambda: not tiny.own_processes(store.home, "runner.control.scheduler"))
