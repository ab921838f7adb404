"""Reads the task's tables. Every value is text, and the answer is under "label"."""

import csv
from pathlib import Path
from typing import Any

Row = dict[str, Any]

WORKSPACE = Path.cwd().parent


def training_rows() -> list[Row]:
    return _read(WORKSPACE / "data" / "train.csv")


def validation_rows() -> list[Row]:
    return _read(WORKSPACE / "data" / "val.csv")


def input_rows() -> list[Row]:
    """The rows to predict, with no labels. They exist only while `predict` runs."""
    return _read(WORKSPACE / "inputs" / "test.csv")


def _read(file: Path) -> list[Row]:
    with file.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))
