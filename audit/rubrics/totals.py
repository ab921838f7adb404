"""Rolls the grades of leaves up. A parent is the weighted mean of its children."""

import math
from dataclasses import dataclass

from audit.rubrics.tree import Node


@dataclass(frozen=True)
class Total:
    """`low` takes every unknown leaf as failed, and `high` as passed."""

    low: float
    high: float
    leaves: int
    passed: int
    unknown: int

    @property
    def score(self) -> float | None:
        return self.low if self.low == self.high else None

    def as_json(self) -> dict[str, object]:
        return {
            "score": self.score,
            "complete": not self.unknown,
            "range": [self.low, self.high],
            "leaves": self.leaves,
            "passed": self.passed,
            "unknown": self.unknown,
        }

    def __str__(self) -> str:
        if self.score is None:
            return f"between {self.low:.4f} and {self.high:.4f}"
        return f"{self.score:.4f}"


def total(node: Node) -> Total:
    if not node.sub_tasks:
        passed, unknown = node.passed is True, node.passed is None
        return Total(float(passed), float(passed or unknown), 1, int(passed), int(unknown))
    weights = [child.weight for child in node.sub_tasks]
    parts = [total(child) for child in node.sub_tasks]
    return Total(
        low=_weighted_mean([part.low for part in parts], weights),
        high=_weighted_mean([part.high for part in parts], weights),
        leaves=sum(part.leaves for part in parts),
        passed=sum(part.passed for part in parts),
        unknown=sum(part.unknown for part in parts),
    )


def rolled_up(node: Node) -> Node:
    """The tree with a score on each parent. One above an unknown leaf is marked as not valid."""
    if not node.sub_tasks:
        return node
    found = total(node)
    children = [rolled_up(child) for child in node.sub_tasks]
    update = {"score": found.low, "valid_score": not found.unknown, "sub_tasks": children}
    return node.model_copy(update=update | {"explanation": "The weighted mean of its sub-tasks."})


def _weighted_mean(values: list[float], weights: list[float]) -> float:
    whole = math.fsum(weights)
    weighted = math.fsum(value * weight for value, weight in zip(values, weights, strict=True))
    return weighted / whole if whole else 0.0
