"""The root of the mean squared error."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tasks.metrics import BuiltinMetric, Measurement

if TYPE_CHECKING:
    from tasks.metrics import Column


def measure(labels: Column, predictions: Column) -> Measurement:
    squares = ((labels - predictions) ** 2).mean(axis=1)
    root = squares.mean() ** 0.5
    return Measurement(root, squares / (2 * root) if root else squares)


METRIC = BuiltinMetric(measure, direction="min", reads="numbers")
