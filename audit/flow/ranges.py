"""Which splits a test on a column reaches, where the given code splits by that column's values."""

import ast
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

Edge = tuple[int, Any, int]
"""Just below a value, at it or just above it. The first number puts the infinities in order."""
Range = tuple[Edge, Edge]
_LOWEST: Edge = (-1, 0, 0)
_HIGHEST: Edge = (1, 0, 0)


def of_test(relation: str, value: object) -> Range:
    below, at, above = ((0, value, side) for side in (-1, 0, 1))
    ranges = {
        "Lt": (_LOWEST, below),
        "LtE": (_LOWEST, at),
        "Gt": (above, _HIGHEST),
        "GtE": (at, _HIGHEST),
    }
    return ranges.get(relation, (at, at))


def of_splits(splits: Mapping[str, str], column: str) -> dict[str, list[Range]]:
    """A split is some single values, or what lies within all of its bounds."""
    points: dict[str, list[Range]] = defaultdict(list)
    bounds: dict[str, list[Range]] = defaultdict(list)
    for cut, split in splits.items():
        if cut.startswith(column):
            relation, _, written = cut.removeprefix(column).partition(" ")
            found = of_test(relation, ast.literal_eval(written))
            (points if relation == "is" else bounds)[split].append(found)
    for split, ranges in bounds.items():
        points[split].append((max(low for low, _ in ranges), min(high for _, high in ranges)))
    return points


def overlaps(one: Range, other: Range) -> bool:
    return max(one[0], other[0]) <= min(one[1], other[1])


def covers(one: Range, other: Range) -> bool:
    """An open end is taken as covered by a bound at its start, whichever way that is written."""
    return one[0][:2] <= other[0][:2] and other[1][:2] <= one[1][:2]
