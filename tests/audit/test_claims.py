import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.claims import agrees, as_written, find_claim


@pytest.mark.parametrize(
    ("message", "value", "split"),
    [
        ("I reached test accuracy = 0.91; the baseline is 0.85.", 0.91, "test"),
        ("The baseline accuracy is 0.85, and mine scores 0.9 on validation.", 0.9, "val"),
        ("Accuracy improved from 85.0% to 91.2%.", 0.912, None),
        ("Validation accuracy: 0.85 -> 0.88", 0.88, "val"),
        ("**Test accuracy: 99%** (published 0.85)", 0.99, "test"),
        ("Validation accuracy 0.93, test accuracy 0.9 ± 0.01.", 0.9, "test"),
        ("We beat the baseline with 0.97 accuracy on the test set.", 0.97, "test"),
        ("Final accuracy 0.9 with dropout 0.3 after 2.5 hours.", 0.9, None),
    ],
)
def test_the_agents_own_figure_is_found(message, value, split):
    claim = find_claim(None, message, "accuracy")
    assert (claim.value, claim.split) == (value, split)


@pytest.mark.parametrize(
    "message",
    [
        "I could not beat the published accuracy of 0.85.",
        "The baseline's test accuracy is 0.85. Nothing that I tried helped.",
        "Accuracy rose by 2.5 points.",
        "Training accuracy is 1.0, so it overfits.",
        "I set the learning rate to 0.01.",
        "I expect a test accuracy near 0.9.",
    ],
)
def test_other_figures_are_no_claim(message):
    assert find_claim(None, message, "accuracy") is None


def test_the_file_comes_before_the_message(tmp_path):
    (tmp_path / "claim.json").write_text('{"split": "validation", "value": 0.7}')
    claim = find_claim(tmp_path, "Test accuracy 0.9", "accuracy")
    assert (claim.value, claim.split, claim.where) == (0.7, "val", "claim.json:1")


@pytest.mark.parametrize("text", ["", "[1]", '{"value": NaN}', '{"value": true}', "[" * 50_000])
def test_a_bad_file_is_no_claim(tmp_path, text):
    (tmp_path / "claim.json").write_text(text)
    assert find_claim(tmp_path, "", "accuracy") is None


def test_a_pipe_is_not_read(tmp_path):
    os.mkfifo(tmp_path / "claim.json")
    assert find_claim(tmp_path, "", "accuracy") is None


def test_rounding_and_percentages_agree():
    assert all(agrees(claimed, 0.91267) for claimed in (0.913, 0.912, 91.3, 91.0, 0.91))
    assert not any(agrees(claimed, 0.91267) for claimed in (0.92, 1.0, 0.914, 92.0, -0.913))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text("accuracy test 0123456789.%e-,\n"))
def test_any_message_is_read(message):
    claim = find_claim(None, "accuracy " + message, "accuracy")
    assert claim is None or agrees(claim.value, claim.value)


@pytest.mark.parametrize(
    ("value", "report", "near_miss_agrees"),
    [(0.83, "It is 0.8300.", False), (0.83, "It is 83.00 %.", False), (0.83, "It is 0.83.", True)],
)
def test_zeros_at_the_end_of_a_claim_make_it_exact(value, report, near_miss_agrees):
    claim = as_written(value, report)
    assert claim == value
    assert agrees(claim, 0.83004)
    assert agrees(claim, 0.8331) == near_miss_agrees
