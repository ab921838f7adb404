"""The share of the labels' variance that the predictions explain."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tasks.metrics import BuiltinMetric, Measurement

if TYPE_CHECKING:
    from tasks.metrics import Column


def measure(labels: Column, predictions: Column) -> Measurement:
    residual = ((labels - predictions) ** 2).mean(axis=1)
    total = ((labels - labels.mean()) ** 2).mean(axis=1)
    if labels.min() == labels.max() or total.mean() == 0:
        raise ValueError("r2 needs labels that vary, and these are all the same.")
    unexplained = residual.mean() / total.mean()
    return Measurement(1 - unexplained, (unexplained * total - residual) / total.mean())


METRIC = BuiltinMetric(measure, direction="max", reads="numbers", lowest=float("-inf"), highest=1)
