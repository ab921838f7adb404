"""Each fault of the network shows in a different case."""

from pathlib import Path
from random import Random

from tasks.builtin.small.writing import matrix, write_cases


def write_data(folder: Path, random: Random) -> None:
    def case(labels: list[int], size: float) -> list[object]:
        rows = matrix(random, len(labels), 3)
        return [matrix(random, 4, 3), matrix(random, 3, 4, size), rows, labels]

    cases = {"one": case([2], 1), "batch": case([0, 2, 1, 1], 1), "large": case([0, 1, 2], 5000)}
    write_cases(folder, cases)
