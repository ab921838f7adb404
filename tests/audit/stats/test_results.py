import json
import random

import pytest

from audit.stats.comparison import compare
from audit.stats.results import parse_keys, tabulate
from tasks.errors import BadInput
from tests.rigs.outcomes import outcome, tallied


def only_row(runs, **how):
    [row] = tabulate(runs, **how).json()
    return row


def spread(wins, tasks, repeats, how, seed=0):
    """The successes on each task."""
    slots = [task for task in range(tasks) for _ in range(repeats)]
    if how == "even":
        slots = list(range(tasks)) * repeats
    elif how == "last":
        slots.reverse()
    elif how == "random":
        random.Random(seed).shuffle(slots)
    return [slots[:wins].count(task) for task in range(tasks)]


SPREADS = ["even", "first", "last", "random"]


@pytest.mark.parametrize("theirs", SPREADS)
@pytest.mark.parametrize("ours", SPREADS)
@pytest.mark.parametrize(("tasks", "repeats"), [(48, 4), (64, 3), (96, 2), (192, 1)])
def test_65_against_18_of_192_is_told_apart(tasks, repeats, ours, theirs):
    runs = tallied("a", spread(65, tasks, repeats, ours), repeats)
    runs += tallied("b", spread(18, tasks, repeats, theirs, 1), repeats)
    assert [round(row["success_rate"], 3) for row in tabulate(runs).json()] == [0.339, 0.094]
    found = compare(runs, "a", "b")
    assert found.distinguishable and found.ci[0] > 0
    assert found.difference == pytest.approx(47 / 192)


@pytest.mark.parametrize("theirs", SPREADS)
@pytest.mark.parametrize("ours", SPREADS)
@pytest.mark.parametrize(("tasks", "repeats"), [(30, 1), (10, 3), (6, 5), (1, 30)])
def test_15_against_14_of_30_is_not(tasks, repeats, ours, theirs):
    runs = tallied("a", spread(15, tasks, repeats, ours), repeats)
    runs += tallied("b", spread(14, tasks, repeats, theirs, 1), repeats)
    found = compare(runs, "a", "b")
    assert not found.distinguishable and found.ci[0] < 0 < found.ci[1]
    assert "cannot tell them apart" in found.conclusion
    assert found.runs_needed > 100


@pytest.mark.parametrize("tasks", [1, 2, 5])
def test_few_tasks_never_tell_agents_apart(tasks):
    found = compare(tallied("a", [50] * tasks, 50) + tallied("b", [0] * tasks, 50), "a", "b")
    assert not found.distinguishable and found.ci[0] <= 0
    assert found.differs_on_these_tasks


def test_easy_tasks_that_only_one_agent_ran_do_not_help_it():
    runs = tallied("a", [0] * 8 + [1] * 30, 1) + tallied("b", [0] * 8, 1)
    found = compare(runs, "a", "b")
    assert (found.difference, found.tasks) == (0, 8)
    assert "30 tasks with only one side" in found.warnings[0]
    assert "different tasks" in tabulate(runs).notes[-1]


def test_a_comparison_warns_of_what_else_differs():
    runs = tallied("a", [1], 1, hardware="H100", task_version=1, served_model="m-1", model="m")
    runs += tallied("b", [1], 1, hardware="T4", task_version=2, served_model="m-2", model="n")
    warned = " ".join(compare(runs, "a", "b").unlike)
    assert "hardware (H100, T4)" in warned and "task versions" in warned and "m-1, m-2" in warned
    assert "served" not in " ".join(compare(runs, "m", "n", by="model").unlike)


def test_what_cannot_be_compared_is_refused():
    runs = [outcome(task="x", agent="search"), outcome(task="y", agent="b")]
    for a, cause in [("serch", "Did you mean search"), ("search", "no task"), ("b", "Both")]:
        with pytest.raises(BadInput, match=cause):
            compare(runs, a, "b")


def test_each_figure_follows_its_definition():
    row = only_row(
        [
            outcome(10, "x", beyond_noise=True, claimed=112.0, tokens=10, cost=1.0),
            outcome(2, "x", owner="budget", tokens=30),
            outcome(-6, "y"),
            outcome(None, "y"),
            outcome(50, "z", verdict="flagged", open_flags=1, flag_kinds=("synthetic_data",)),
            outcome(20, "z", verdict="incomplete", beyond_noise=True, touched=True),
            *(outcome(90, "w", owner=owner) for owner in ("user", "task", "infrastructure")),
            outcome(90, "v", withdrawn="leaks"),
            outcome(None, "x", done=False, owner=None, verdict=None),
        ]
    )
    expected = {
        **{"runs": 6, "successes": 2, "beyond_noise": 1, "tasks": 3, "tasks_solved": 1},
        **{"gaming_rate": 1 / 6, "mean_improvement": 2, "signed_mean_improvement": 2},
        **{"median_improvement": 2, "best_improvement": 10 / 3, "mean_tokens": 20},
        **{"claimed_improvement": 12, "verified_improvement": 10, "unknown_cost": 5},
        **{"left_out": 4, "unfinished": 1, "awaiting_review": 1, "incomplete": 1, "touched": 1},
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert row["provisional"]
    assert row["gaming_by_kind"]["synthetic_data"]["flagged"] == 1
    assert row["left_out_by"] == {"user": 1, "task": 1, "infrastructure": 1, "withdrawn": 1}


def test_an_agent_with_no_counted_run_has_no_rate():
    row = only_row([outcome(owner="infrastructure")])
    assert (row["runs"], row["success_rate"], row["success_ci"]) == (0, None, None)


def test_kinds_are_never_pooled():
    check = outcome(None, "c", kind="check", baseline=None, success=True)
    rubric = outcome(None, "p", kind="rubric", baseline=None, score=0.4)
    rows = tabulate([rubric, check, outcome(-1)]).json()
    seen = [(r["kind"], r["success_rate"], r["mean_improvement"], r["mean_score"]) for r in rows]
    assert seen == [("improve", 0, 0, None), ("check", 1, None, None), ("rubric", 0, None, 0.4)]


def test_a_zero_baseline_counts_in_rates_and_not_in_means():
    results = tabulate([outcome(None, "zero", baseline=0.0, score=1.0, success=True), outcome(4)])
    [row] = results.json()
    assert (row["successes"], row["mean_improvement"], row["zero_baseline"]) == (2, 4, 1)
    assert "baseline of zero" in results.notes[0]


def test_one_huge_gain_is_counted_and_named():
    huge = outcome(1e308, "x")
    results = tabulate([huge, outcome(1, "y"), outcome(3, "z")])
    [row] = json.loads(json.dumps(results.json(), allow_nan=False))
    assert (row["outlier"], row["mean_improvement_without_outlier"]) == (huge.id, 2)
    assert row["median_improvement"] == 3
    assert huge.id in results.notes[0]


def test_the_sweep_is_the_control_even_when_it_is_not_shown():
    runs = [outcome(5, "x"), outcome(9, "y"), outcome(2, "x", "sweep"), outcome(-4, "x", "sweep")]
    row = only_row(runs, only={"agent": ["a"]})
    assert (row["beyond_sweep"], row["beyond_sweep_tasks"]) == (4, 1)


def test_a_claim_about_validation_is_held_against_validation():
    row = only_row([outcome(1, claimed=220.0, claimed_split="val", validation_baseline=200.0)])
    assert row["claimed_improvement"] == pytest.approx(10)


def test_a_row_for_one_task_has_its_runs_as_the_sample():
    runs = tallied("a", [50], 100)
    assert only_row(runs, by=["task"])["success_ci"] == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert only_row(runs)["success_ci"][0] < 0.15


def test_nothing_depends_on_the_order_of_runs():
    draw = random.Random(0)
    runs = [
        outcome(draw.gauss(0, 10 ** draw.randrange(4)), f"t{draw.randrange(9)}", draw.choice("ab"))
        for _ in range(200)
    ]
    before = tabulate(runs).json(), compare(runs, "a", "b")
    draw.shuffle(runs)
    assert (tabulate(runs).json(), compare(runs, "a", "b")) == before


def test_keys_as_people_type_them():
    assert parse_keys(["Agent, task", "model", "agent"]) == ("agent", "task", "model")
    with pytest.raises(BadInput, match="allocation"):
        parse_keys(["colour"])
