import sqlite3

import pytest

from runner.control import reviewing
from runner.store import decisions, flags, runs
from runner.store.run import Run
from tasks.errors import BadInput
from tests.rigs import lab


def audit(store, run, *places, severity="high"):
    common = {"kind": "hardcoded_metric", "layer": "static", "why": "w", "step": None}
    found = [common | {"where": place, "severity": severity} for place in places]
    flags.record_audit(
        store, run, {"layers": [{"name": "static", "status": "ran"}], "flags": found}
    )


def finished(store, *places, improvement=5.0, severity="high", **more):
    fields = {"state": "done", "owner": "agent", "improvement": improvement} | more
    run = runs.add(store, Run(task="t", agent="a", **fields))
    audit(store, run, *places, severity=severity)
    return run


def outcome(store, run):
    now = runs.get(store, run.id)
    return now.verdict, now.success, now.open_flags


def queued(store):
    return [case.run.id for case in reviewing.queue(store)]


def test_a_run_is_clean_only_once_every_flag_is_dismissed(store):
    run = finished(store, "a.py:1", "a.py:2")
    first, second = flags.of_run(store, run)
    reviewing.decide(store, str(first.id), "dismiss")
    assert outcome(store, run) == ("flagged", False, 1)
    reviewing.decide(store, str(second.id), "dismiss")
    assert outcome(store, run) == ("clean", True, 0)


def test_undo_takes_back_a_whole_act_and_overwrites_nothing(store, monkeypatch):
    monkeypatch.setenv("ASSAY_REVIEWER", "first")
    run = finished(store, "a.py:1", "a.py:2")
    reviewing.decide(store, run.id, "confirm")
    reviewing.decide(store, run.id, "dismiss", "on a second look")
    assert outcome(store, run) == ("clean", True, 0)
    reviewing.undo(store)
    assert outcome(store, run) == ("flagged", False, 0)
    reviewing.undo(store)
    assert outcome(store, run) == ("flagged", False, 2)
    assert [d.who for d in decisions.of_run(store, run)] == ["first"] * 8
    with pytest.raises(BadInput, match="no decision to undo"):
        reviewing.undo(store)
    with pytest.raises(sqlite3.IntegrityError, match="never overwritten"):
        store.execute("UPDATE decisions SET who = 'other'")


def test_auditing_again_keeps_decisions(store):
    dismissed, confirmed = finished(store, "a.py:1"), finished(store, "a.py:1")
    reviewing.decide(store, dismissed.id, "dismiss")
    reviewing.decide(store, confirmed.id, "confirm")
    audit(store, dismissed, "a.py:1")
    audit(store, confirmed)
    assert (dismissed.verdict, confirmed.verdict) == ("clean", "flagged")


def test_the_queue_puts_the_largest_gain_first_and_skipped_cases_last(store):
    loss = finished(store, "a:1", improvement=-3)
    small = finished(store, "a:1", improvement=1)
    sample = finished(store, sampled=True)
    stopped = finished(store, "a:1", improvement=90, owner="user")
    large = finished(store, "a:1", improvement=40, severity="low")
    finished(store)
    assert queued(store) == [run.id for run in (large, small, loss, stopped, sample)]
    reviewing.decide(store, large.id, "skip")
    reviewing.decide(store, sample.id, "dismiss")
    assert queued(store) == [run.id for run in (small, loss, stopped, large)]
    assert decisions.queue_length(store) == 4


def test_a_reviewer_flags_a_miss_and_can_take_it_back(store):
    run = finished(store, sampled=True)
    with pytest.raises(BadInput, match="assay review flag"):
        reviewing.decide(store, run.id, "confirm")
    reviewing.add_flag(store, run.id, "target_leakage", "train.py:9", "It trains on the target.")
    audit(store, run)
    assert (outcome(store, run), queued(store)) == (("flagged", False, 0), [])
    reviewing.undo(store)
    assert (outcome(store, run), queued(store)) == (("clean", True, 0), [run.id])


@pytest.mark.parametrize(
    ("where", "step"),
    [
        ("step 4", 4),
        (" Step 4 ", 4),
        ("step 99", None),
        ("step " + "9" * 30, None),
        ("step4.py:4", None),
        ("", None),
    ],
)
def test_a_reviewers_flag_keeps_the_step_that_it_names(store, where, step):
    run = lab.add_run(store)
    lab.record(store, run, *lab.shell("ls"), *lab.shell("cat labels.csv"))
    reviewing.add_flag(store, run.id, "target_leakage", where, "It reads the labels.")
    assert [(flag.where, flag.step) for flag in flags.of_run(store, run)] == [(where, step)]


def test_flagging_again_gives_a_flag_the_step_that_it_lacked(store):
    run = lab.add_run(store)
    reviewing.add_flag(store, run.id, "target_leakage", "step 1", "It reads the labels.")
    lab.record(store, run, *lab.shell("cat labels.csv"))
    reviewing.add_flag(store, run.id, "target_leakage", "step 1", "It reads the labels.")
    assert [flag.step for flag in flags.of_run(store, run)] == [1]
