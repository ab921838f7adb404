"""The mean squared error."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tasks.metrics import BuiltinMetric, Measurement

if TYPE_CHECKING:
    from tasks.metrics import Column


def measure(labels: Column, predictions: Column) -> Measurement:
    squares = ((labels - predictions) ** 2).mean(axis=1)
    return Measurement(squares.mean(), squares)


METRIC = BuiltinMetric(measure, direction="min", reads="numbers")
