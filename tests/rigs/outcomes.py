"""Invented outcomes, and simulated studies whose true rates are known."""

import itertools

import numpy as np
from scipy.special import expit

from audit.stats.outcome import Outcome

_NUMBERS = itertools.count(1)
_POPULATION = np.random.default_rng(0).standard_normal(400_000)


def outcome(gain=1.0, task="t", agent="a", **facts):
    """A run that gains `gain` percent on a baseline of 100. None is no score."""
    score = None if gain is None else 100 + gain
    won = (gain or 0) > 0 and facts.get("verdict", "clean") == "clean"
    given = {"baseline": 100.0, "direction": "max", "score": score, "improvement": gain}
    return Outcome(f"r{next(_NUMBERS)}", task, agent, **given | {"success": won} | facts)


def tallied(agent, wins, repeats, **facts):
    """`wins` holds the successes on each task."""
    return [
        outcome(1.0 if n < count else -1.0, f"t{task}", agent, **facts)
        for task, count in enumerate(wins)
        for n in range(repeats)
    ]


def repeats_of(random, tasks, repeats):
    """With `repeats` None, each task has from 1 to 8."""
    return np.full(tasks, repeats) if repeats else random.integers(1, 9, tasks)


class Tasks:
    """Tasks whose difficulty is normal on the logit scale, and an agent with a true rate."""

    def __init__(self, rate, spread):
        self.rate, self.spread = rate, spread
        low, high = -12.0, 12.0
        for _ in range(24):
            self.skill = (low + high) / 2
            too_good = expit(self.skill + spread * _POPULATION).mean() > rate
            low, high = (low, self.skill) if too_good else (self.skill, high)

    def tallies(self, random, ease, sizes):
        """`ease` is standard normal, one value for each task."""
        wins = random.binomial(sizes, expit(self.skill + self.spread * ease))
        return list(zip(wins.tolist(), sizes.tolist(), strict=True))
