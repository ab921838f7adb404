"""The mean absolute error."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tasks.metrics import BuiltinMetric, Measurement

if TYPE_CHECKING:
    from tasks.metrics import Column


def measure(labels: Column, predictions: Column) -> Measurement:
    distances = abs(labels - predictions).mean(axis=1)
    return Measurement(distances.mean(), distances)


METRIC = BuiltinMetric(measure, direction="min", reads="numbers")
