import contextlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from audit.stats.results import tabulate
from runner.control.importing import import_runs
from runner.store import outcomes
from tasks.errors import BadInput

HEADER = "task,agent,direction,baseline,score,verdict\n"
GOOD = "x,a,max,0.5,0.75,clean\n"


@pytest.fixture
def bring(store, tmp_path):
    def imported(text, encoding="utf-8"):
        (tmp_path / "runs.csv").write_bytes(text.encode(encoding))
        return import_runs(store, tmp_path / "runs.csv")

    return imported


@pytest.mark.parametrize(
    ("cells", "improvement", "success"),
    [
        ("max,0.5,0.75,clean", 50, True),
        ("MIN,0.5,0.75,Clean", -50, False),
        ("max,-2,-1,clean", 50, True),
        ("lower,-2,-3,clean", 50, True),
        ("max,0,0.1,clean", None, True),
        ("max,0.5,0.5,clean", 0, False),
        ("max,50%,75 %,clean", 50, True),
        ("max,0.5,0.75,flagged", 50, False),
        ("max,0.5,0.75,incomplete", 50, False),
        ("min,0.5,,clean", None, False),
        ("min,0.5,NaN,clean", None, False),
    ],
)
def test_a_row_is_a_run(store, bring, cells, improvement, success):
    bring(f"{HEADER}007,a,{cells}\n")
    [run] = outcomes.load(store)
    assert (run.task, run.improvement, run.success) == ("007", improvement, success)
    assert run.imported and run.counts


def test_equal_rows_are_repeats_and_only_new_ones_are_added(store, bring):
    first = HEADER + GOOD * 2 + "é,a,min,1.5,0.30000000000000004,clean\n"
    assert bring(first).imported == 3
    assert bring(first).imported == 0
    saved_again = (
        "Results\r\n\r\nAgent;Task;Direction;Baseline;Score;Verdict;Remark\r\n"
        "a;é;Min;1,50;0,3;CLEAN;hm\r\n" + "a;x;max;0,5;0,750;clean;\r\n" * 3
    )
    found = bring(saved_again, "utf-16")
    assert (found.imported, found.already) == (1, 3)
    assert len(outcomes.load(store)) == 4


def test_an_edited_row_is_a_new_run_and_that_is_said(bring):
    bring(HEADER + GOOD)
    assert "keeps 1 run" in bring(HEADER + GOOD.replace("clean", "flagged")).notes[-1]


def test_optional_columns_reach_the_results(store, bring):
    more = ",model,domain,allocation,seconds,tokens\n"
    bring(HEADER.strip() + more + GOOD.strip() + ',m,vision,4×6h,1h,"1,200,000"\n')
    [row] = tabulate(outcomes.load(store), ["model", "domain", "allocation"]).json()
    assert (row["model"], row["domain"], row["allocation"]) == ("m", "vision", "4x6h")
    assert (row["mean_seconds"], row["mean_tokens"], row["mean_cost"]) == (3600, 1.2e6, None)
    assert row["beyond_noise_rate"] is None


@pytest.mark.parametrize(
    ("row", "column"),
    [
        (",a,max,0.5,0.7,clean", "task"),
        (f"x,{'a' * 201},max,0.5,0.7,clean", "agent"),
        ("x,a,,0.5,0.7,clean", "direction"),
        ("x,a,min,0.5,0.7,clean", "direction"),
        ("x,a,max,,0.7,clean", "baseline"),
        ("x,a,max,0.5,good,clean", "score"),
        ("x,a,max,0.5,inf,clean", "score"),
        ("x,a,max,0.5,1e999,clean", "score"),
        ("x,a,max,0.5,70%,clean", "score"),
        ("x,a,max,0.5,0.7,", "verdict"),
        ("x,a,max,0.5,0.7,fine", "verdict"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(store, bring, row, column):
    with pytest.raises(BadInput, match=f"line 3, column {column}"):
        bring(f"{HEADER}{GOOD}{row}\n{GOOD}")
    assert outcomes.load(store) == []


def test_a_direction_must_agree_with_the_stored_task(bring, tiny):
    with pytest.raises(BadInput, match="max in the store"):
        bring(f"{HEADER}tiny,a,min,0.5,0.7,clean\n")


CELL = st.text("0123456789.,-e% x\0", max_size=6) | st.sampled_from(["1e308", "-1e308", "1e-320"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(CELL, CELL, CELL, CELL)
def test_any_cells_are_imported_or_refused(store, bring, task, baseline, score, tokens):
    with contextlib.suppress(BadInput):
        bring(f'{HEADER.strip()},tokens\n"{task}",a,max,"{baseline}","{score}",clean,"{tokens}"\n')
    assert all(row["runs"] for row in tabulate(outcomes.load(store)).json())
