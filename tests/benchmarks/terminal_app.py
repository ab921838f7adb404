"""Times the real app through a pseudo-terminal: `python -m tests.benchmarks.terminal_app`."""

import multiprocessing
import os
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from audit import events as e
from runner.home import Home
from runner.store import Store, runs
from tests.rigs import lab
from tests.rigs.pseudo_terminal import COMMAND, session

REPEATS = 7
BARE = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("first-frame")
Bare().run()
"""
RUNS_TAB = "from app.tui import open_app; open_app('runs')"


@contextmanager
def new_store():
    with tempfile.TemporaryDirectory() as folder, Store(Home(Path(folder))) as store:
        yield store


def add_finished_runs(store, count):
    with store.transaction():
        run = lab.finish(store, lab.add_run(store), 0.8)
        for _ in range(count - 1):
            runs.add(store, run)
    store.value("PRAGMA wal_checkpoint(TRUNCATE)")


def first_frame(store):
    starts = {"bare": (BARE, "first-frame"), "tasks": (COMMAND, "cite-graph")}
    starts["runs"] = (RUNS_TAB, "r100000")
    times = defaultdict(list)
    for _ in range(REPEATS):
        for name, (code, text) in starts.items():
            with session(code, store.home) as app:
                times[f"first frame, {name} (s)"].append(app.until(text))
                times[f"first frame, {name} (CPU s)"].append(app.cpu_seconds())
    return {name: statistics.median(taken) for name, taken in times.items()}


def idle(store):
    with session(RUNS_TAB, store.home) as app:
        app.until("r100000")
        app.core_share(2)
        return {"idle (share of a core)": app.core_share(20)}


def long_log(lines):
    with new_store() as store:
        run = lab.add_run(store)
        call, _, _ = lab.shell("train")
        chunk = e.Output(call="train", text="epoch 3/20  loss 0.371  val 0.405\n" * 1000)
        lab.record(store, run, call, *[chunk] * (lines // 1000))
        lab.record(store, run, e.Output(call="train", text="needle at-the-end\n" + "done\n" * 5))
        opened, searched, memory = [], [], []
        for _ in range(REPEATS):
            with session(RUNS_TAB, store.home) as app:
                app.until("cite-graph")
                app.core_share(0.3)
                opened.append(app.until("more lines", "\r") + app.until("loss 0.371", "\r"))
                searched.append(app.until("at-the-end", "/needle\r"))
                memory.append(app.process.memory_info().rss / 2**20)
    figures = {"open (s)": opened, "search (s)": searched, "memory (MB)": memory}
    return {f"{lines:,} lines, {name}": statistics.median(it) for name, it in figures.items()}


def _feed(home, run_ids):
    """Ten events a second for each run, stored as the scheduler stores them."""
    with Store(home) as store:
        live = [runs.get(store, run_id) for run_id in run_ids]
        while True:
            began = time.monotonic()
            with store.transaction():
                for run in live:
                    score = e.Validated(score=0.8 + run.journal_offset % 50 / 1000, snapshot="")
                    output = e.Output(call="train", text="loss 0.371\n")
                    lab.record(store, run, output if run.journal_offset % 10 else score)
            time.sleep(max(0, began + 0.1 - time.monotonic()))


def live_runs(store):
    with store.transaction():
        *busy, watched = [lab.add_run(store, started_at=time.time()) for _ in range(201)]
    spawn = multiprocessing.get_context("spawn")
    feeder = spawn.Process(target=_feed, args=(store.home, [run.id for run in busy]))
    feeder.start()
    try:
        with session(RUNS_TAB, store.home) as app:
            app.until(watched.id)
            app.core_share(3)
            share, shown, answered = app.core_share(10), [], []
            for n in range(20):
                lab.record(store, watched, e.Message(role="agent", text=f"news-{n}."))
                shown.append(app.until(f"news-{n}."))
                app.core_share(0.13)
            for run in reversed(busy[-60:]):
                answered.append(app.until(f"> {run.id}", "j"))
                app.core_share(0.07)
    finally:
        feeder.kill()
    return {
        "200 live runs, stored to shown, worst (s)": max(shown),
        "200 live runs, key, median (s)": statistics.median(answered),
        "200 live runs, key, 95th percentile (s)": statistics.quantiles(answered, n=20)[-1],
        "200 live runs (share of a core)": share,
    }


def measure():
    with new_store() as store:
        add_finished_runs(store, 100_000)
        yield first_frame(store)
        yield idle(store)
        yield live_runs(store)
    yield long_log(1000)
    yield long_log(1_000_000)
    yield {"load average": os.getloadavg()[0]}


if __name__ == "__main__":
    for figures in measure():
        for name, value in figures.items():
            print(f"{name:<48}{value:8.3f}", flush=True)
