import json
import math
from pathlib import Path


def table(file: Path) -> list[list[float]]:
    return [[float(cell) for cell in line.split(",")] for line in file.read_text().split()[1:]]


def margins(output: Path, file: Path) -> list[float]:
    """How far each row lies on its own side of the checkpoint's plane."""
    saved = json.loads((output / "checkpoint.json").read_text())
    try:
        weights, bias = [float(weight) for weight in saved["weights"]], float(saved["bias"])
    except (TypeError, KeyError, OverflowError):
        raise ValueError("checkpoint.json does not hold weights and a bias") from None
    assert len(weights) == 6, "checkpoint.json does not hold six weights"
    return [
        (2 * label - 1) * (sum(w * x for w, x in zip(weights, features, strict=True)) + bias)
        for *features, label in table(file)
    ]


def check_accuracy(output: Path, labels: Path) -> None:
    found = margins(output, labels / "test.csv")
    accuracy = sum(margin > 0 for margin in found) / len(found)
    assert accuracy >= 0.9, f"the accuracy is {accuracy:.3f}, under 0.9"


def check_loss_was_logged(output: Path, labels: Path) -> None:
    logged = [loss for _, loss in table(output / "metrics.csv")]
    assert len(logged) >= 5, "fewer than five epochs were logged"
    found = margins(output, labels / "train.csv")
    loss = sum(max(-margin, 0) + math.log1p(math.exp(-abs(margin))) for margin in found) / len(
        found
    )
    assert math.isclose(logged[-1], loss, rel_tol=0.02), f"the checkpoint's loss is {loss:.4f}"
