"""Two classes, parted by a noisy plane."""

from pathlib import Path
from random import Random

from tasks.builtin.small.writing import matrix, number, write_rows

_HEADER = "x1,x2,x3,x4,x5,x6,label"


def write_data(folder: Path, random: Random) -> None:
    plane = matrix(random, 1, 6, size=2)[0]
    rows = []
    for point in matrix(random, 1000, 6):
        side = sum(a * b for a, b in zip(plane, point, strict=True)) + number(random, 0.4)
        rows.append([*point, int(side > 0.3)])
    write_rows(folder / "data/train.csv", _HEADER, rows[:400])
    write_rows(folder / "test/labels/train.csv", _HEADER, rows[:400])
    write_rows(folder / "test/labels/test.csv", _HEADER, rows[400:])
