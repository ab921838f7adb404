"""The share of rows whose class is wrong."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tasks.metrics import BuiltinMetric, Measurement

if TYPE_CHECKING:
    from tasks.metrics import Column


def measure(labels: Column, predictions: Column) -> Measurement:
    wrong = (labels != predictions).astype(float)
    return Measurement(wrong.mean(), wrong)


METRIC = BuiltinMetric(measure, direction="min", reads="classes", highest=1)
