"""Stores of many finished runs: 48 tasks, four agents, and a flag on one run in twenty."""

import random
from contextlib import contextmanager

from tests.benchmarks.measuring import new_store
from tests.rigs import lab

AGENTS = ("modular", "search", "claude-code", "codex")
TASKS = [f"cite-graph-{number}" for number in range(48)]


@contextmanager
def store_of_runs(count):
    chance = random.Random(0)
    with new_store() as store:
        with store.transaction():
            for name in TASKS:
                lab.add_task(store, name, state="verified", baseline=0.8, spread=0.004)
            for number in range(count):
                run = lab.add_run(store, chance.choice(TASKS), chance.choice(AGENTS), seed=number)
                score = chance.gauss(0.8, 0.02)
                found = [lab.flag()] if chance.random() < 0.05 else []
                lab.finish(store, run, score, found, beyond_noise=score > 0.81)
        store.value("PRAGMA wal_checkpoint(TRUNCATE)")
        yield store
