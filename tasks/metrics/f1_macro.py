"""The mean F1 of every class that occurs in the labels or the predictions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tasks.metrics import BuiltinMetric, Measurement

if TYPE_CHECKING:
    from tasks.metrics import Column


def measure(labels: Column, predictions: Column) -> Measurement:
    import numpy as np

    right = labels == predictions
    classes = max(labels.max(), predictions.max()) + 1
    mentions = np.bincount(labels, minlength=classes) + np.bincount(predictions, minlength=classes)
    f1 = 2 * np.bincount(labels[right], minlength=classes) / mentions
    credit = 2 * right / mentions[labels]
    cost = f1 / mentions
    effects = (credit - cost[labels] - cost[predictions]) * len(labels) / classes
    return Measurement(f1.mean(), effects)


METRIC = BuiltinMetric(measure, direction="max", reads="classes", highest=1)
