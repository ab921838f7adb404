"""How often the 95% intervals hold the truth: `python -m tests.benchmarks.coverage`."""

import numpy as np
from scipy.stats import norm

from audit.stats.intervals import mean_interval, positive_mean_interval, rate_interval
from audit.stats.paired import difference
from tests.rigs.outcomes import Tasks, repeats_of

TRIALS = 4000
TASKS = (6, 12, 24, 48)
REPEATS = (1, 2, 4, 8, None)
RATES = (0.094, 0.339, 0.5)
SPREADS = (1.0, 2.0)


def rate_coverage(population, tasks, repeats, trials=TRIALS):
    random, held = np.random.default_rng(1), 0
    for _ in range(trials):
        sizes = repeats_of(random, tasks, repeats)
        low, high = rate_interval(population.tallies(random, random.standard_normal(tasks), sizes))
        held += low <= population.rate <= high
    return held / trials


def difference_coverage(a, b, tasks, repeats, trials=TRIALS):
    """The two agents' ease on a task has a correlation of 0.7."""
    random, held = np.random.default_rng(2), 0
    for _ in range(trials):
        shared, *own = random.standard_normal((3, tasks))
        sides = [
            agent.tallies(
                random, 0.7**0.5 * shared + 0.3**0.5 * ease, repeats_of(random, tasks, repeats)
            )
            for agent, ease in zip((a, b), own, strict=True)
        ]
        low, high = difference(list(zip(*sides, strict=True))).ci
        held += low <= a.rate - b.rate <= high
    return held / trials


def mean_coverage(losses_as_zero, tail, tasks, repeats, trials=TRIALS):
    """Gains are normal within and between tasks, on a scale that is log-normal over tasks.

    A study that gives no interval is not counted.
    """
    random, centre, held, given = np.random.default_rng(3), -0.4, 0, 0
    clipped = centre * norm.cdf(centre) + norm.pdf(centre)
    truth = (clipped if losses_as_zero else centre) * np.exp(tail**2 / 2)
    for _ in range(trials):
        gains = [
            random.lognormal(0, tail) * random.normal(random.normal(centre, 0.6), 0.8, size)
            for size in repeats_of(random, tasks, repeats)
        ]
        if losses_as_zero:
            found = positive_mean_interval([np.maximum(some, 0).tolist() for some in gains])
        else:
            found = mean_interval([some.tolist() for some in gains])
        given += found is not None
        held += found is not None and found[0] <= truth <= found[1]
    return held / given


def report(title, measure, settings):
    """Each cell holds the lowest and the highest coverage over the settings."""
    print(f"\n{title}\n\n| tasks | " + " | ".join(str(n or "1 to 8") for n in REPEATS) + " |")
    print("| --- " * (len(REPEATS) + 1) + "|")
    every = []
    for tasks in TASKS:
        cells = [[100 * measure(*it, tasks, repeats) for it in settings] for repeats in REPEATS]
        every += [value for cell in cells for value in cell]
        print(f"| {tasks} | " + " | ".join(f"{min(c):.1f}-{max(c):.1f}" for c in cells) + " |")
    below, above = sum(value < 93 for value in every), sum(value > 97 for value in every)
    print(f"\nOf {len(every)} settings, {below} are under 93% and {above} over 97%.", flush=True)


if __name__ == "__main__":
    agents = {(rate, spread): Tasks(rate, spread) for rate in RATES for spread in SPREADS}
    report("A rate", rate_coverage, [(agent,) for agent in agents.values()])
    gaps = [(0.339, 0.094), (0.5, 0.5)]
    pairs = [(agents[a, spread], agents[b, spread]) for a, b in gaps for spread in SPREADS]
    report("A difference of rates", difference_coverage, pairs)
    report("The signed mean", mean_coverage, [(False, 0.0), (False, 0.75)])
    report("The mean with losses as 0", mean_coverage, [(True, 0.0), (True, 0.75)])
