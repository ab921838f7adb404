"""How well some values give the labels, and how unlikely it is that chance did that.

Evidence is in nats: how much shorter a description of the labels becomes once the values are
known, after paying for the mistakes and for whatever was fitted. Chance reaches evidence E with
a probability of about exp(-E), however few the rows or unequal the classes.
"""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from curation.scan.values import Indices, Keys, Values, codes_of, is_numeric, keys_of

FEW_CLASSES = 20


@dataclass(frozen=True)
class Agreement:
    how: Literal["same", "renamed", "lookup", "thresholds", "scaled"] = "same"
    share: float = 0.0
    """Of rows that are right, or of variance explained."""
    strength: float = 0.0
    """0 for a constant guess, and 1 for no mistake."""
    evidence: float = 0.0

    def describe(self) -> str:
        if self.how == "scaled":
            return f"explains {self.share:.1%} of the variance of the test labels"
        return f"gives {self.share:.1%} of the test labels"


@dataclass(frozen=True)
class Labels:
    values: Values
    are_classes: bool

    @classmethod
    def of(cls, values: Values, are_classes: bool | None = None) -> "Labels":
        if not is_numeric(values):
            return cls(values, True)
        if are_classes is None:
            distinct = len(np.unique(values))
            whole = bool((values == np.round(values)).all())
            are_classes = distinct <= (FEW_CLASSES if whole else min(FEW_CLASSES, len(values) / 3))
        return cls(values, are_classes)

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Indices) -> "Labels":
        return Labels(self.values[rows], self.are_classes)

    @cached_property
    def keys(self) -> Keys:
        return keys_of(self.values)

    @cached_property
    def codes(self) -> Indices:
        return codes_of(self.keys)

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.codes)

    @cached_property
    def information(self) -> float:
        """The log of the number of orders that these labels could be in."""
        return math.lgamma(len(self) + 1) - sum(map(math.lgamma, self.counts[self.counts > 1] + 1))

    def judge(self, right: int, cost: float = 0.0) -> tuple[float, float, float]:
        """The share, strength and evidence of a guess that has this many rows right."""
        rows, classes = len(self), len(self.counts)
        wrong, constant = rows - right, int(self.counts.max())
        if right <= constant:
            return right / rows, 0.0, 0.0
        which = math.lgamma(rows + 1) - math.lgamma(wrong + 1) - math.lgamma(right + 1)
        mistakes = which + math.log(wrong + 1) + wrong * math.log(max(classes - 1, 1))
        evidence = self.information - mistakes - cost
        return right / rows, (right - constant) / (rows - constant), evidence


def agreement(labels: Labels, values: Values) -> Agreement:
    """The reading of the values that has the most evidence."""
    if len(labels) < 3 or len(labels.counts) < 2:
        return Agreement()
    keys = keys_of(values)
    readings = [Agreement("same", *labels.judge(int((keys == labels.keys).sum())))]
    codes = codes_of(keys)
    if (codes.max() + 1) * 2 <= len(labels) and len(labels.counts) * 2 <= len(labels):
        readings.append(by_lookup(labels, codes))
    if is_numeric(values) and np.isfinite(values).mean() > 0.9:
        filled = np.where(np.isfinite(values), values, 0).astype(np.float64)
        if not labels.are_classes:
            readings.append(by_scale(labels, filled))
        elif codes.max() >= len(labels.counts) and len(labels.counts) <= 200:
            readings.append(by_thresholds(labels, filled))
    return max(readings, key=lambda reading: reading.evidence)


def by_lookup(labels: Labels, codes: Indices) -> Agreement:
    """Each distinct value stands for its commonest label."""
    classes = len(labels.counts)
    pairs, counts = np.unique(codes * classes + labels.codes, return_counts=True)
    best = np.zeros(codes.max() + 1, dtype=np.intp)
    np.maximum.at(best, pairs // classes, counts)
    judged = labels.judge(int(best.sum()), cost=len(best) * math.log(classes))
    return Agreement("renamed" if len(best) <= classes else "lookup", *judged)


def by_thresholds(labels: Labels, numbers: Values) -> Agreement:
    """Each class takes one interval of the numbers."""
    members = [np.sort(numbers[labels.codes == code]) for code in range(len(labels.counts))]
    ranked = sorted(range(len(members)), key=lambda code: members[code][len(members[code]) // 2])
    cuts = []
    for low, high in itertools.pairwise(ranked):
        below = np.searchsorted(members[low], members[low], side="right")
        missed = np.searchsorted(members[high], members[low], side="right")
        cuts.append(members[low][np.argmax(below - missed)])
    guesses = np.array(ranked)[np.searchsorted(np.sort(cuts), numbers, side="left")]
    right = int((guesses == labels.codes).sum())
    return Agreement("thresholds", *labels.judge(right, cost=len(cuts) * math.log(len(labels))))


def by_scale(labels: Labels, numbers: Values) -> Agreement:
    """A straight line, or any rule that keeps or reverses the order."""
    truth = labels.values
    by_rank = r_squared(ranks(truth), ranks(numbers))
    explained = max(r_squared(truth, numbers), by_rank)
    # Only ranks count as evidence: one huge value in both would make a perfect line by chance.
    evidence = -(len(truth) - 3) / 2 * math.log(max(1 - by_rank, 1e-6))
    return Agreement("scaled", explained, explained, min(evidence, labels.information - 1))


def ranks(numbers: Values) -> Values:
    codes = codes_of(numbers)
    counts = np.bincount(codes)
    middle: Values = np.cumsum(counts) - counts / 2
    return middle[codes]


def r_squared(first: Values, second: Values) -> float:
    with np.errstate(all="ignore"):
        first, second = first - first.mean(), second - second.mean()
        explained = float((first @ second) ** 2 / ((first @ first) * (second @ second)))
    return min(explained, 1.0) if math.isfinite(explained) else 0.0
