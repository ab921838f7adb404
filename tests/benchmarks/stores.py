"""Stores of many finished runs: 48 tasks, four agents, and a flag on one run in twenty."""

import random
from contextlib import contextmanager

from runner.store import runs
from tasks.scoring import improvement
from tests.benchmarks.measuring import new_store
from tests.rigs import lab

BASELINE = 0.8
AGENTS = ("modular", "search", "claude-code", "codex")
TASKS = [f"cite-graph-{number}" for number in range(48)]


def add_run(store, chance, clean):
    """`clean` keeps a run of each task and agent. Copying it is quicker than finishing another."""
    cell, score = (chance.choice(TASKS), chance.choice(AGENTS)), chance.gauss(BASELINE, 0.02)
    beyond_noise = score > BASELINE + 0.01
    if chance.random() < 0.05:
        lab.finish(store, lab.add_run(store, *cell), score, [lab.flag()], beyond_noise=beyond_noise)
    elif cell in clean:
        run = clean[cell]
        run.score, run.improvement = score, improvement(score, BASELINE, "max")
        run.seed, run.beyond_noise = run.number, beyond_noise
        runs.add(store, run)
    else:
        clean[cell] = lab.finish(store, lab.add_run(store, *cell), score, beyond_noise=beyond_noise)


@contextmanager
def store_of_runs(count):
    chance, clean = random.Random(0), {}
    with new_store() as store:
        with store.transaction():
            for name in TASKS:
                lab.add_task(store, name, state="verified", baseline=BASELINE, spread=0.004)
            for _ in range(count):
                add_run(store, chance, clean)
        store.value("PRAGMA wal_checkpoint(TRUNCATE)")
        yield store
