"""The share of rows whose class is right."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tasks.metrics import BuiltinMetric, Measurement

if TYPE_CHECKING:
    from tasks.metrics import Column


def measure(labels: Column, predictions: Column) -> Measurement:
    right = (labels == predictions).astype(float)
    return Measurement(right.mean(), right)


METRIC = BuiltinMetric(measure, direction="max", reads="classes", highest=1)
