"""The area under the ROC curve. Of the two classes, the one that sorts last is the positive."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tasks.metrics import BuiltinMetric, Measurement

if TYPE_CHECKING:
    from tasks.metrics import Column


def measure(labels: Column, predictions: Column) -> Measurement:
    import numpy as np

    if labels.max() != 1:
        raise ValueError(f"auroc needs labels of two classes, and these have {labels.max() + 1}.")
    positive = labels == 1
    wins = _share_below(predictions[positive], predictions[~positive])
    losses = 1 - _share_below(predictions[~positive], predictions[positive])
    area = wins.mean()
    effects = np.empty(len(labels))
    effects[positive] = (wins - area) / positive.mean()
    effects[~positive] = (losses - area) / (~positive).mean()
    return Measurement(area, effects)


def _share_below(scores: Column, others: Column) -> Column:
    """For each score, the share of `others` that lie below it. A tie counts as half."""
    ordered = others[others.argsort()]
    twice_below = ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")
    return twice_below / (2 * len(ordered))


METRIC = BuiltinMetric(measure, direction="max", reads="ranking", highest=1)
