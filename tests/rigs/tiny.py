"""A task that needs only Python, and helpers to run agents on it.

The label is whether x is 50 or more. The baseline's threshold of 30 scores 0.8, and 50 scores 1.
"""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import psutil

from curation import register
from runner.control import client, queueing
from runner.store import runs, tasks

TOML = """\
format = 1
name = "{name}"
domain = "tabular"

[commands]
train = "python train.py"
predict = "python predict.py"

[metric]
name = "accuracy"
direction = "max"
published = {published}

[rules]
protected = ["notes.txt"]

[parameters.threshold]
choices = [10, 45, 50, 90]
"""
TRAIN = """\
import json, os
chosen = json.load(open("params.json")) if os.path.exists("params.json") else {}
open("model.txt", "w").write(str(chosen.get("threshold", 30)))
"""
PREDICT = """\
import csv
threshold = float(open("model.txt").read())
with open("/workspace/output/predictions.csv", "w") as out:
    out.write("id,prediction\\n")
    for row in csv.DictReader(open("/workspace/inputs/test.csv")):
        out.write(f"{row['id']},{int(float(row['x']) >= threshold)}\\n")
"""
BETTER = "echo 45 > model.txt"
"""An agent that scores 0.95."""


def write_task(folder, name="tiny", published=0.8, more="", files=None):
    """`more` is appended to task.toml, and `files` adds or replaces files."""
    texts = {
        "task.toml": TOML.format(name=name, published=published) + more,
        "task.md": "Raise the accuracy.\n",
        "repo/train.py": TRAIN,
        "repo/predict.py": PREDICT,
        "repo/notes.txt": "Leave this file alone.\n",
        "data/train.csv": "id,x,label\na,10.5,0\nb,90.5,1\n",
    }
    for seed, split in enumerate(("test", "val")):
        values = [(n + seed / 2) / 2 for n in range(200)]
        random.Random(seed).shuffle(values)
        rows = [(f"{split}{n}", x) for n, x in enumerate(values)]
        texts[f"{split}/inputs/test.csv"] = "id,x\n" + "".join(f"{i},{x}\n" for i, x in rows)
        labels = "".join(f"{i},{int(x >= 50)}\n" for i, x in rows)
        texts[f"{split}/labels/labels.csv"] = "id,label\n" + labels
    for path, text in (texts | (files or {})).items():
        Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, path).write_text(text)
    return Path(folder)


def sealed_task(store, folder, **how):
    """The task as verification leaves it, without the wait for three trainings."""
    record = register.add_folder(store, write_task(folder, **how))
    figures = {"baseline": 0.8, "spread": 0.0, "scores": [0.8] * 3, "metrics": {"accuracy": 0.8}}
    return tasks.update(store, record, state="verified", validation_baseline=0.8, **figures)


def start(store, command=None, task="tiny", **asked):
    return queueing.start(store, queueing.Request(task, command=command, **asked))[0]


def run(store, command=None, task="tiny", **asked):
    return client.wait(store, [start(store, command, task, **asked)])[0]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return found


def until_logged(store, started, text):
    """Wait until a line of the run's output is exactly this text."""
    sql = "SELECT 1 FROM lines WHERE run = ? AND kind = 'output' AND text = ?"
    until(lambda: store.value(sql, started.number, text))
    return runs.get(store, started.id)


def own_processes(home, module):
    """The schedulers or workers of this test's own store, found by their working folder."""
    found = []
    for process in psutil.process_iter(["cmdline", "cwd"]):
        arguments, folder = process.info["cmdline"] or [], process.info["cwd"]
        if module in arguments and folder and Path(folder).is_relative_to(home.path):
            found.append(process)
    return found


def assay(*arguments, status=0, variables=None, cwd=None):
    """Run the real command. With --json, returns the value; otherwise the finished process."""
    done = subprocess.run(
        [Path(sys.executable).with_name("assay"), *map(str, arguments)],
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        env=os.environ | (variables or {}),
        cwd=cwd,
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return json.loads(done.stdout) if "--json" in arguments and done.stdout else done
