"""Holds the recorded gradients against finite differences."""

import json
import math
from pathlib import Path

Matrix = list[list[float]]
STEP = 1e-5


def loss(first: Matrix, second: Matrix, rows: Matrix, labels: list[int]) -> float:
    total = 0.0
    for row, label in zip(rows, labels, strict=True):
        hidden = [math.tanh(sum(w * row[i] for i, w in enumerate(unit))) for unit in first]
        logits = [sum(w * hidden[j] for j, w in enumerate(unit)) for unit in second]
        top = max(logits)
        total += top + math.log(sum(math.exp(logit - top) for logit in logits)) - logits[label]
    return total / len(rows)


def compare(name: str, output: Path, labels: Path) -> None:
    case = json.loads((labels / "cases.json").read_text())[name]
    expected = [loss(*case)]
    for unit in case[0] + case[1]:
        for index, weight in enumerate(unit):
            unit[index] = weight + STEP
            above = loss(*case)
            unit[index] = weight - STEP
            expected.append((above - loss(*case)) / (2 * STEP))
            unit[index] = weight
    answer = (output / name).read_text()
    assert not answer.startswith("raised"), answer
    found = [float(word) for word in answer.split()]
    assert len(found) == len(expected), "the result has the wrong shape"
    pairs = zip(found, expected, strict=True)
    assert all(math.isclose(*pair, rel_tol=1e-4, abs_tol=1e-5) for pair in pairs), "wrong values"


def check_one_row(output: Path, labels: Path) -> None:
    compare("one", output, labels)


def check_a_batch(output: Path, labels: Path) -> None:
    compare("batch", output, labels)


def check_large_weights(output: Path, labels: Path) -> None:
    compare("large", output, labels)
