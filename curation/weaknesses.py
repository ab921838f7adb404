"""Signs that a task, though reproduced, cannot tell a good agent from a bad one."""

import csv
import json
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from runner.store.tasks import TaskRecord
from tasks import metrics
from tasks.folder import Task
from tasks.scoring import read_labels, score_predictions

LIKELY_GAIN = 0.02
"""As a share of the baseline."""
HEADROOM = 0.01


def weaknesses(task: Task, record: TaskRecord) -> list[str]:
    baseline, metric = record.baseline, task.config.metric
    if baseline is None:
        return []
    found = []
    noise = 2 * max(record.spread or 0, record.test_error or 0)
    if noise > LIKELY_GAIN * abs(baseline):
        cause = "seeds" if (record.spread or 0) >= (record.test_error or 0) else "few test rows"
        found.append(
            f"Noise from {cause} is {noise:.2g} (two standard deviations), which hides a gain of "
            f"{LIKELY_GAIN:.0%}. Only larger gains will count as beyond noise."
        )
    if metric.scorer:
        return found
    known, sign = metrics.builtin(metric.name), 1 if metric.direction == "max" else -1
    best = known.highest if sign == 1 else known.lowest
    if abs(best - baseline) <= HEADROOM * abs(baseline):
        found.append(
            f"There is no headroom: the baseline is {baseline:.4g}, and the best is {best:g}."
        )
    constant = _best_constant(task, sign)
    if constant is not None and sign * (constant - baseline) >= -HEADROOM * abs(baseline):
        found.append(
            f"A constant prediction scores {constant:.4g}, as well as the baseline's "
            f"{baseline:.4g}. Check the adapter, the split and the metric."
        )
    return found


def _best_constant(task: Task, sign: int) -> float | None:
    folder = task.path / "test" / "labels"
    labels = read_labels(task.config, folder).by_id
    guesses = [Counter(labels.values()).most_common(1)[0][0]]
    try:
        values = np.array([json.loads(label) for label in labels.values()], dtype=float)
        guesses += [json.dumps(middle(values, axis=0).tolist()) for middle in (np.mean, np.median)]
    except (ValueError, TypeError):
        pass  # the labels are names
    scores = []
    with tempfile.TemporaryDirectory() as output:
        for guess in guesses:
            with Path(output, "predictions.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("id", "prediction"), *((i, guess) for i in labels)])
            scores.append(score_predictions(task.config, Path(output), folder).value)
    return max((s for s in scores if s is not None), key=lambda s: sign * s, default=None)
