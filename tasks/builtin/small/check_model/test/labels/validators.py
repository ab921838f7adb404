"""Works out each cell on its own, in decimals, which do not overflow."""

import json
from decimal import Decimal
from pathlib import Path


def compare(name: str, output: Path, labels: Path) -> None:
    cases = json.loads((labels / "cases.json").read_text(), parse_float=Decimal)
    queries, keys, values, heads, causal = cases[name]
    answer = (output / name).read_text()
    assert not answer.startswith("raised"), answer
    found = [float(word) for word in answer.split()]
    rows, columns = len(queries), len(queries[0])
    assert len(found) == rows * columns, "the result has the wrong shape"
    width = columns // heads
    for cell, value in enumerate(found):
        row, column = divmod(cell, columns)
        head = [other for other in range(columns) if other // width == column // width]
        weighted = total = Decimal(0)
        for source in range(row + 1 if causal else rows):
            product = Decimal(sum(queries[row][c] * keys[source][c] for c in head))
            weight = (product / Decimal(width).sqrt()).exp()
            weighted += weight * values[source][column]
            total += weight
        assert abs(value - float(weighted / total)) < 1e-6, f"row {row}, column {column} is wrong"


def check_heads(output: Path, labels: Path) -> None:
    compare("heads", output, labels)


def check_causal_mask(output: Path, labels: Path) -> None:
    compare("causal", output, labels)


def check_large_scores(output: Path, labels: Path) -> None:
    compare("large", output, labels)
