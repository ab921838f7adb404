"""The difference between two rates that were measured on the same tasks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from audit.stats.intervals import Interval, Tally, Z, mean, student

MIN_TASKS = 6
"""Of two equal agents, one wins all of five tasks 1 time in 16, which is over 5%."""

_POWER = NormalDist().inv_cdf(0.8)


@dataclass(frozen=True)
class Difference:
    value: float
    ci: Interval
    spread: float
    """The standard deviation of the difference from task to task."""

    @property
    def clear(self) -> bool:
        return self.ci[0] > 0 or self.ci[1] < 0


def difference(pairs: Sequence[tuple[Tally, Tally]]) -> Difference:
    """A paired t interval in which each task weighs the same.

    Two made-up runs of each side, won by a coin, keep tasks that happen to agree from giving
    certainty. With one run a task, that is Agresti and Min's interval for matched pairs.
    """
    gaps = [a / a_runs - b / b_runs for (a, a_runs), (b, b_runs) in pairs]
    made_up = mean([1 / a_runs + 1 / b_runs for (_, a_runs), (_, b_runs) in pairs])
    size = len(pairs) + made_up
    centre = math.fsum(gaps) / size
    squares = math.fsum((gap - centre) ** 2 for gap in gaps) + made_up * (0.5 + centre**2)
    spread = math.sqrt(squares / size)
    half = student(len(pairs) - 1) * spread / math.sqrt(size) if len(pairs) > 1 else math.inf
    value = mean(gaps)
    inside = [centre - half, centre + half, value] + [0.0] * (len(pairs) < MIN_TASKS)
    return Difference(value, (max(min(inside), -1.0), min(max(inside), 1.0)), spread)


def differs_on_these_tasks(pairs: Sequence[tuple[Tally, Tally]]) -> bool:
    """Cochran, Mantel and Haenszel's test, with continuity correction. It says nothing of
    other tasks."""
    excess, variance = [], []
    for (a, a_runs), (b, b_runs) in pairs:
        runs, rate = a_runs + b_runs, (a + b) / (a_runs + b_runs)
        excess.append(a - a_runs * rate)
        variance.append(a_runs * b_runs * rate * (1 - rate) / (runs - 1))
    return abs(math.fsum(excess)) - 0.5 > Z * math.sqrt(math.fsum(variance))


def tasks_needed(gap: float, spread: float) -> int:
    """How many tasks would show a true difference of `gap` four times in five."""
    return max(MIN_TASKS, math.ceil(((Z + _POWER) * spread / gap) ** 2 + Z * Z / 2))
