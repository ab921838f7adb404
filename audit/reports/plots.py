"""The geometry of the report's plots. Every position is a percentage of the plot's size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_TICKS = 5
_FAR = 3
"""A value this many times beyond the bulk of the others does not stretch the axis."""


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    step: float

    def at(self, value: float) -> float:
        """A value beyond an end lies on it."""
        inside = min(max(value, self.low), self.high)
        return round(100 * (inside - self.low) / (self.high - self.low), 2)

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    @property
    def ticks(self) -> list[float]:
        first, last = round(self.low / self.step), round(self.high / self.step)
        return [round(n * self.step, 10) for n in range(first, last + 1)]


RATES = Axis(0.0, 1.0, 0.25)


def axis(values: Iterable[float | None]) -> Axis:
    """Round ends that hold zero and the values."""
    known = [0.0, *(min(max(value, -1e12), 1e12) for value in values if value is not None)]
    low, high = min(known), max(known)
    if high - low < 0.01:
        low, high = low - 1, high + 1
    rough = (high - low) / _TICKS
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough)
    return Axis(math.floor(low / step) * step, math.ceil(high / step) * step, step)


def axis_of_bulk(values: Sequence[float]) -> Axis:
    """The same, but one huge value does not squeeze the rest into a line."""
    sizes = sorted(abs(value) for value in values if value)
    bulk = sizes[int(0.9 * (len(sizes) - 1))] if len(sizes) >= 5 else math.inf
    return axis(value for value in values if abs(value) <= _FAR * bulk)
