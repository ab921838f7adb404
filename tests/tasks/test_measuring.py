import json

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics as reference

from tasks import metrics
from tasks.measuring import measure, standard_error

REFERENCE = {
    "accuracy": reference.accuracy_score,
    "error": reference.zero_one_loss,
    "f1_macro": lambda labels, guesses: reference.f1_score(labels, guesses, average="macro"),
    "auroc": reference.roc_auc_score,
    "rmse": reference.root_mean_squared_error,
    "mse": reference.mean_squared_error,
    "mae": reference.mean_absolute_error,
    "r2": reference.r2_score,
}
NUMBER = st.floats(-1e4, 1e4).map(lambda number: round(number, 3))
PAIRS = {
    "classes": st.tuples(st.integers(0, 3), st.integers(0, 5)),
    "ranking": st.tuples(st.sampled_from([2, 10]), NUMBER | st.sampled_from([0.0, 1.0])),
    "numbers": st.tuples(NUMBER, NUMBER),
}


def measured(name, labels, guesses):
    ids = [str(n) for n in range(len(labels))]
    return measure(name, ids, [str(label) for label in labels], [str(guess) for guess in guesses])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", metrics.NAMES)
@given(st.data())
def test_each_metric_agrees_with_scikit_learn(name, data):
    pairs = data.draw(st.lists(PAIRS[metrics.builtin(name).reads], min_size=2, max_size=20))
    labels, guesses = zip(*pairs, strict=True)
    assume(len(set(labels)) > 1)
    expected = REFERENCE[name](labels, guesses)
    assert measured(name, labels, guesses).value == pytest.approx(expected, rel=1e-6, abs=1e-9)


def draw_test_set(reads, random, rows=400):
    if reads == "numbers":
        labels = random.normal(size=(rows, 1))
        return labels, labels + random.normal(scale=0.7, size=(rows, 1))
    if reads == "ranking":
        labels = (random.random(rows) < 0.2).astype(int)
        return labels, labels + random.normal(size=rows)
    labels = random.choice(3, rows, p=[0.7, 0.2, 0.1])
    return labels, np.where(random.random(rows) < 0.6, labels, random.choice(3, rows))


@pytest.mark.parametrize("name", metrics.NAMES)
def test_the_standard_error_is_the_spread_over_fresh_test_sets(name):
    metric, random = metrics.builtin(name), np.random.default_rng(0)
    found = [metric.measure(*draw_test_set(metric.reads, random)) for _ in range(1000)]
    reported = np.mean([standard_error(m.effects, in_time_order=False) for m in found])
    assert reported == pytest.approx(np.std([m.value for m in found]), rel=0.08)


def test_in_time_order_the_error_allows_for_alike_neighbours():
    random = np.random.default_rng(0)
    series = [np.convolve(random.normal(size=2507), np.ones(8), "valid") for _ in range(500)]
    spread = np.std([effects.mean() for effects in series])
    assert np.mean([standard_error(s, True) for s in series]) == pytest.approx(spread, rel=0.1)
    assert np.mean([standard_error(s, False) for s in series]) < spread / 2


def test_one_row_has_no_standard_error():
    assert standard_error(np.ones(1), in_time_order=False) is None


@pytest.mark.parametrize("name", ["rmse", "mse", "mae", "r2"])
def test_a_horizon_pools_its_numbers(name):
    labels, guesses = np.random.default_rng(0).normal(size=(2, 5, 3))
    found = measured(name, *([json.dumps(row) for row in a.tolist()] for a in (labels, guesses)))
    assert found.value == pytest.approx(REFERENCE[name](labels.ravel(), guesses.ravel()))


@pytest.mark.parametrize(
    ("label", "guess", "same"),
    [
        ("1", "1.0", True),
        ("0", "-0.0", True),
        ("100", "1e2", True),
        ("9007199254740993", "9007199254740992", False),
        ("10", "1_0", False),
        ("cat", "Cat", False),
    ],
)
def test_classes_compare_by_exact_value(label, guess, same):
    assert measured("accuracy", [label], [guess]).value == same
