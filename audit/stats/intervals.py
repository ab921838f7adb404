"""95% intervals for which tasks are the sample, since the repeats of one task are alike."""

import math
from collections.abc import Collection, Sequence
from functools import cache
from statistics import NormalDist

Interval = tuple[float, float]
Tally = tuple[int, int]
"""Of one task: the runs in which something happened, and all its runs."""

Z = NormalDist().inv_cdf(0.975)

# A few tasks say little about how alike repeats are. So the estimate leans on a correlation of
# one half, with the weight of this many tasks.
_USUAL_CORRELATION = 0.5
_USUAL_WEIGHT = 1.5


@cache
def student(freedom: int) -> float:
    """The 97.5th percentile of Student's t."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


def mean(values: Collection[float]) -> float:
    """The same in any order, and finite for any finite values."""
    scale = 2.0 ** len(values).bit_length()
    return math.fsum(value / scale for value in values) / len(values) * scale


def wilson(rate: float, size: float) -> Interval:
    """Wilson's score interval for a rate among `size` independent trials."""
    pull = Z * Z / size
    centre = (rate + pull / 2) / (1 + pull)
    half = math.sqrt(pull * rate * (1 - rate) + pull * pull / 4) / (1 + pull)
    return (0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half)


def rate_interval(tallies: Sequence[Tally]) -> Interval:
    """Wilson's interval on the number of independent runs that these are worth."""
    runs = sum(size for _, size in tallies)
    rate = sum(hits for hits, _ in tallies) / runs
    return wilson(rate, runs / _design_effect(tallies, runs, rate))


def _design_effect(tallies: Sequence[Tally], runs: int, rate: float) -> float:
    """How many runs are worth one independent run: from 1, up to the repeats of a task."""
    repeats = sum(size * size for _, size in tallies) / runs
    usual = 1 + (repeats - 1) * _USUAL_CORRELATION
    with_hits = sum(hits > 0 for hits, _ in tallies)
    with_misses = sum(hits < size for hits, size in tallies)
    telling = min(with_hits, with_misses)
    if telling == 0 or len(tallies) == 1:
        return usual
    scatter = math.fsum((hits - rate * size) ** 2 / (1 - size / runs) for hits, size in tallies)
    seen = scatter / (runs * rate * (1 - rate))
    blended = (telling * seen + _USUAL_WEIGHT * usual) / (telling + _USUAL_WEIGHT)
    return min(max(blended, 1.0), repeats)


def mean_interval(tasks: Sequence[Sequence[float]]) -> Interval | None:
    """Student's interval for the mean of all values. None if the tasks show no spread."""
    found = _mean_and_margin(tasks)
    return found and _finite(found[0] - found[1], found[0] + found[1])


def positive_mean_interval(tasks: Sequence[Sequence[float]]) -> Interval | None:
    """The same on a log scale, for values that are never negative and have a long tail."""
    found = _mean_and_margin(tasks)
    if found is None or found[0] <= 0:
        return None
    centre, margin = found
    factor = math.exp(margin / centre)
    return _finite(centre / factor, centre * factor)


def _mean_and_margin(tasks: Sequence[Sequence[float]]) -> tuple[float, float] | None:
    tasks = [values for values in tasks if values]
    if len(tasks) < 2:
        return None
    runs = sum(map(len, tasks))
    centre = mean([value for values in tasks for value in values])
    shares = [(mean(values), len(values) / runs) for values in tasks]
    pulls = [(own - centre) * share / math.sqrt(1 - share) for own, share in shares]
    error = math.hypot(*sorted(pulls))
    if error <= 1e-12 * abs(centre):
        return None
    return centre, student(len(tasks) - 1) * error


def _finite(low: float, high: float) -> Interval | None:
    return (low, high) if math.isfinite(low) and math.isfinite(high) else None
