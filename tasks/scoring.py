"""The third stage: predictions and labels make a score, or a reason why there is none."""

from __future__ import annotations

import math
import os
import stat
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

from tasks.answers import MAX_FILE, Answers, InvalidAnswers, in_order_of, read_answers
from tasks.errors import BadInput
from tasks.tree import walk

if TYPE_CHECKING:
    from tasks.schema import Direction, TaskConfig


@dataclass(frozen=True)
class Score:
    value: float | None
    reason: str = ""
    """Why there is no value, or why a check failed."""
    error: float | None = None
    """The standard error of the value, from sampling the rows."""
    metrics: dict[str, float] = field(default_factory=dict)
    """Every metric that was measured, the main one included."""
    passed: bool = False
    """For kinds of task that have no baseline to beat."""
    ungraded: int = 0
    """How many of a rubric's leaves are unknown, where that leaves the value unknown."""


def score_predictions(config: TaskConfig, output_dir: Path, labels_dir: Path) -> Score:
    """Score with built-in metrics. Bad labels raise BadInput; bad predictions never raise."""
    from tasks.measuring import measure, standard_error

    labels = read_labels(config, labels_dir)
    ids, truth = list(labels.by_id), list(labels.by_id.values())
    limit = min(2**20 + 32 * labels.size, MAX_FILE)
    try:
        predictions = read_answers(output_dir / "predictions.csv", "prediction", limit)
        guesses = in_order_of(labels, predictions)
        found = {m.name: measure(m.name, ids, truth, guesses) for m in config.all_metrics}
    except InvalidAnswers as fault:
        return Score(None, f"predictions.csv {fault}")
    error = standard_error(found[config.metric.name].effects, config.data.shape == "stream")
    return _within_limits(config, {name: float(m.value) for name, m in found.items()}, error)


def read_labels(config: TaskConfig, labels_dir: Path) -> Answers:
    """The labels, checked against each of the task's built-in metrics."""
    from tasks.measuring import check_labels

    file = labels_dir / "labels.csv"
    try:
        labels = read_answers(file, "label")
        for metric in config.all_metrics:
            check_labels(metric.name, list(labels.by_id), list(labels.by_id.values()))
    except InvalidAnswers as fault:
        raise BadInput(f"{file} {fault} Built-in metrics read id,label from it.") from None
    except ValueError as fault:
        raise BadInput(f"{file}: {fault} Mend the labels, or choose another metric.") from None
    return labels


def refuse_unsafe_output(output_dir: Path) -> Score | None:
    """Call this before a task's own scorer, which a link could lead to the labels."""
    if output_dir.is_symlink() or not output_dir.is_dir():
        return Score(None, "The output folder is missing, or is not a real folder.")
    try:
        for path, mode in walk(output_dir):
            if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
                name = str(path.relative_to(output_dir))
                return Score(None, f"{name!r:.80} is a link, pipe or device. Write plain files.")
            if not os.access(path, os.R_OK):
                return Score(None, f"{path.name!r:.80} cannot be read. Leave it readable.")
    except OSError as error:
        return Score(None, f"The output folder cannot be read: {error.strerror}.")
    return None


def score_from_scorer(config: TaskConfig, returned: object) -> Score:
    """Check what a task's own scorer returned: a number, or a dict of numbers by metric.

    NaN and infinity give no score. A value of the wrong form is the task's fault: BadInput.
    """
    scorer = config.metric.scorer
    values = returned if isinstance(returned, Mapping) else {config.metric.name: returned}
    for metric in config.all_metrics:
        if metric.name not in values:
            raise BadInput(
                f"{scorer} returned no value for {metric.name!r}. "
                "Return a dict with a number for each metric in task.toml."
            )
    metrics = {}
    for name, value in values.items():
        if isinstance(value, bool) or not isinstance(value, Real):
            raise BadInput(f"{scorer} returned {value!r:.60} for {name!r:.60}. Return a number.")
        if _is_finite(value):
            metrics[str(name)] = float(value)
    for metric in config.all_metrics:
        if metric.name not in metrics:
            return Score(None, f"The predictions make {metric.name} NaN or infinite.")
    return _within_limits(config, metrics, error=None)


def improvement(score: float | None, baseline: float | None, direction: Direction) -> float | None:
    """The gain in percent of the baseline's size. Above zero is better, whatever the signs.

    No percentage of a zero baseline exists, so that gives None, as a missing figure does.
    """
    if score is None or not baseline:
        return None
    gain = score - baseline if direction == "max" else baseline - score
    percent = 100 * gain / abs(baseline)
    return percent if math.isfinite(percent) else None


def weighted_improvement(
    config: TaskConfig, metrics: Mapping[str, float], baseline: Mapping[str, float]
) -> float | None:
    """The weighted mean of each metric's improvement. None if a weighted metric has none."""
    weighted = [metric for metric in config.all_metrics if metric.weight]
    total_weight = sum(metric.weight for metric in weighted)
    mean = 0.0
    for metric in weighted:
        gain = improvement(metrics.get(metric.name), baseline.get(metric.name), metric.direction)
        if gain is None:
            return None
        mean += gain * (metric.weight / total_weight)
    return None if _broken_limits(config, metrics) else mean


def _is_finite(value: Real) -> bool:
    try:
        return math.isfinite(value)
    except OverflowError:
        return False


def _within_limits(config: TaskConfig, metrics: dict[str, float], error: float | None) -> Score:
    if broken := _broken_limits(config, metrics):
        return Score(None, " ".join(broken), metrics=metrics)
    return Score(metrics[config.metric.name], error=error, metrics=metrics)


def _broken_limits(config: TaskConfig, metrics: Mapping[str, float]) -> list[str]:
    broken = []
    for metric in config.all_metrics:
        if (value := metrics.get(metric.name)) is None:
            continue
        if metric.at_least is not None and value < metric.at_least:
            broken.append(f"{metric.name} is {value:g}, and must be at least {metric.at_least:g}.")
        if metric.at_most is not None and value > metric.at_most:
            broken.append(f"{metric.name} is {value:g}, and must be at most {metric.at_most:g}.")
    return broken
