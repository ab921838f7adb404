import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from audit.stats.intervals import mean_interval, positive_mean_interval, rate_interval
from audit.stats.noise import beyond_noise
from audit.stats.paired import difference, tasks_needed
from tests.benchmarks.coverage import difference_coverage, rate_coverage
from tests.rigs.outcomes import Tasks

TALLY = st.integers(1, 50).flatmap(lambda size: st.tuples(st.integers(0, size), st.just(size)))


@pytest.mark.parametrize(("wins", "tasks"), [(15, 30), (0, 7), (7, 7), (1, 1), (65, 192)])
def test_one_run_a_task_gives_wilsons_interval(wins, tasks):
    expected = stats.binomtest(wins, tasks).proportion_ci(method="wilson")
    assert rate_interval([(int(n < wins), 1) for n in range(tasks)]) == pytest.approx(expected)


def test_repeats_that_always_agree_are_worth_one_run_a_task():
    expected = stats.binomtest(16, 48).proportion_ci(method="wilson")
    assert rate_interval([(4, 4)] * 16 + [(0, 4)] * 32) == pytest.approx(expected, abs=0.005)


def test_many_repeats_of_one_task_give_no_certainty():
    assert rate_interval([(500, 500)])[0] < 0.4


@given(st.lists(TALLY, min_size=1, max_size=12))
def test_an_interval_holds_its_rate_and_has_width(tallies):
    low, high = rate_interval(tallies)
    rate = sum(hits for hits, _ in tallies) / sum(size for _, size in tallies)
    assert 0 <= low <= rate <= high <= 1
    assert high - low > 0.001


@given(st.lists(st.tuples(TALLY, TALLY), min_size=1, max_size=12))
def test_a_difference_lies_in_its_interval_and_turns_with_the_sides(pairs):
    found, turned = difference(pairs), difference([(b, a) for a, b in reversed(pairs)])
    assert -1 <= found.ci[0] <= found.value <= found.ci[1] <= 1
    assert found.ci[0] < found.ci[1]
    assert turned.ci == (-found.ci[1], -found.ci[0])


def test_a_mean_has_students_interval_over_the_means_of_tasks():
    gains = np.random.default_rng(0).normal(2, 3, (9, 4))
    expected = stats.ttest_1samp(gains.mean(axis=1), 0).confidence_interval()
    assert mean_interval(gains.tolist()) == pytest.approx(expected)


@pytest.mark.parametrize("gains", [[[1.0, 5.0]], [[0.0], [0.0]], [[0.1] * 3, [0.1]], []])
def test_a_mean_has_no_interval_rather_than_one_of_no_width(gains):
    assert mean_interval(gains) is None
    assert positive_mean_interval(gains) is None


@pytest.mark.parametrize(
    ("rate", "spread", "tasks", "repeats"),
    [(0.339, 2, 48, 4), (0.094, 1, 48, 4), (0.5, 2, 24, 8), (0.339, 2, 12, None), (0.5, 1, 30, 1)],
)
def test_rates_are_covered_95_times_in_100(rate, spread, tasks, repeats):
    assert 0.93 <= rate_coverage(Tasks(rate, spread), tasks, repeats, trials=2000) <= 0.97


def test_differences_are_covered_95_times_in_100():
    assert 0.93 <= difference_coverage(Tasks(0.339, 2), Tasks(0.094, 2), 48, 4, 2000) <= 0.97


def test_the_tasks_that_are_said_to_do_give_a_power_of_four_in_five():
    tasks = tasks_needed(0.1, 0.4)
    power = stats.nct.sf(stats.t.ppf(0.975, tasks - 1), tasks - 1, 0.1 / 0.4 * tasks**0.5)
    assert power == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("direction", ["max", "min"])
@pytest.mark.parametrize("seeds", [2, 3, 10])
@pytest.mark.parametrize("test_error", [0.0, 0.005])
def test_another_seed_of_the_baseline_is_seldom_beyond_noise(direction, seeds, test_error):
    scores = np.random.default_rng(seeds).normal(0.8, 0.01, (1000, seeds + 1)).tolist()
    lucky = sum(beyond_noise(new, old, direction, test_error) for new, *old in scores)
    assert lucky <= 50


def test_a_gain_must_clear_both_kinds_of_noise():
    assert beyond_noise(0.9, [0.79, 0.8, 0.81], "max", 0.02)
    assert beyond_noise(0.7, [0.79, 0.8, 0.81], "min", 0.02)
    assert not beyond_noise(0.7, [0.79, 0.8, 0.81], "max", 0.02)
    assert not beyond_noise(0.9, [0.75, 0.8, 0.85], "max", 0.02)
    assert not beyond_noise(0.9, [0.8, 0.8, 0.8], "max", 0.06)
    assert not beyond_noise(0.9, [0.8, 0.8, 0.8], "max", None)
