"""A training in a real run, which records all that it prints, against the same command bare."""

import json
from statistics import median

from audit.events import ToolResult
from runner.store import events, runs
from tests.benchmarks.measuring import (
    Figure,
    assay,
    show_time,
    store_with_task,
    take_turns,
    timed,
    until_scheduler_left,
)

TRAIN = """\
import math, random, sys

random.seed(0)
rows = [[random.gauss(0, 1) for _ in range(20)] for _ in range(2000)]
weights = [0.0] * 20
for epoch in range(int(sys.argv[1])):
    loss = 0.0
    for row in rows:
        guess = 1 / (1 + math.exp(-sum(w * x for w, x in zip(weights, row))))
        error = guess - (row[0] + row[1] > 0)
        weights = [0.9999 * w - 0.01 * error * x for w, x in zip(weights, row)]
        loss += error * error
    print(f"epoch {epoch} loss {loss / len(rows):.6f}", flush=True)
with open("model.txt", "w") as model:
    model.write("45")
"""


def in_a_run(store, command):
    """The seconds of the command, as the worker recorded them from outside the sandbox."""
    [shown] = json.loads(assay(store, "run", "tiny", "--command", command, "--json").output)
    assert shown["score"] == 0.95, shown
    _, _, result = events.of_type(store, runs.get(store, shown["id"]), ToolResult)[0]
    until_scheduler_left(store)
    return result.seconds


def bare(store, command):
    """With the task's own environment, so that the interpreter is the same."""
    [programs] = store.home.environments.glob("*/venv/bin")
    folder = store.home.path / "bare"
    folder.mkdir(exist_ok=True)
    (folder / "train.py").write_text(TRAIN)
    return timed("bash", "-c", f"PATH={programs} {command}", cwd=folder).seconds


def measure(quick):
    command = f"python train.py {5 if quick else 500}"
    with store_with_task(files={"repo/train.py": TRAIN}) as store:
        inside, outside = take_turns(
            1 if quick else 7, lambda: in_a_run(store, command), lambda: bare(store, command)
        )
    added = sorted(ours / theirs - 1 for ours, theirs in zip(inside, outside, strict=True))
    measured = (
        f"{show_time(median(inside))} against {show_time(median(outside))}: "
        f"{median(added):+.1%}, with pairs from {added[0]:+.1%} to {added[-1]:+.1%}"
    )
    yield Figure("training in the local sandbox", measured, "within 2%", median(added) <= 0.02)
