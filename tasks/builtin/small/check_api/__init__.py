"""The runs that the tracker serves, and the table that should be exported from them."""

import json
from pathlib import Path
from random import Random

from tasks.builtin.small.writing import matrix, write_rows, write_text


def write_data(folder: Path, random: Random) -> None:
    for file in ("data/runs.json", "test/inputs/runs.json"):
        runs, best = {}, []
        for curve in matrix(random, 23, 12):
            name, losses = f"run-{int(random.random() * 1e6):06}", [round(2 + x, 3) for x in curve]
            finished = random.random() < 0.8
            runs[name] = {"state": "finished" if finished else "crashed", "val_loss": losses}
            if finished:
                best.append((name, losses.index(min(losses)), min(losses)))
        write_text(folder / file, json.dumps(runs))
    write_rows(folder / "test/labels/best.csv", "run,step,val_loss", sorted(best))
