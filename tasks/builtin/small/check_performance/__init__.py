"""A disc inside a square, with features on unlike scales and one that is only noise."""

from pathlib import Path
from random import Random

from tasks.builtin.small.writing import matrix, write_rows


def write_data(folder: Path, random: Random) -> None:
    rows = [
        (x, round(1000 * y), round(5000 * noise), int(x * x + y * y < 0.6))
        for x, y, noise in matrix(random, 1000, 3)
    ]
    train, test = rows[:600], rows[600:]
    write_rows(folder / "data/train.csv", "a,b,c,label", train)
    write_rows(folder / "test/inputs/test.csv", "a,b,c", (row[:-1] for row in test))
    write_rows(folder / "test/labels/labels.csv", "label", (row[-1:] for row in test))
