"""Queries, keys and values for attention."""

from pathlib import Path
from random import Random

from tasks.builtin.small.writing import matrix, write_cases


def write_data(folder: Path, random: Random) -> None:
    def case(heads: int, causal: bool, size: float = 2) -> list[object]:
        return [*(matrix(random, 5, 6, size) for _ in range(3)), heads, causal]

    cases = {"heads": case(3, False), "causal": case(2, True), "large": case(1, True, size=90)}
    write_cases(folder, cases)
