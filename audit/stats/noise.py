"""Whether one run's gain is more than luck."""

import math
import statistics
from collections.abc import Sequence

from tasks.schema import Direction

_CONFIDENCE = 0.975


def beyond_noise(
    score: float, baseline_scores: Sequence[float], direction: Direction, test_error: float | None
) -> bool:
    """True if the gain clears both the test set's sampling error and the spread over seeds.

    The spread is a prediction interval for one more seed, which is wide when seeds are few. A
    noise that is unknown cannot be cleared.
    """
    seeds = len(baseline_scores)
    if test_error is None or seeds < 2:
        return False
    gain = (score - statistics.mean(baseline_scores)) * (1 if direction == "max" else -1)
    if gain <= statistics.NormalDist().inv_cdf(_CONFIDENCE) * test_error:
        return False
    spread = statistics.stdev(baseline_scores)
    if spread == 0:
        return True
    from scipy.special import stdtrit

    return bool(gain > stdtrit(seeds - 1, _CONFIDENCE) * spread * math.sqrt(1 + 1 / seeds))
