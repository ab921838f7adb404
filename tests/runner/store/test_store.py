import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from audit import events as ev
from runner.store import Store, events, flags, logs, runs
from runner.store.disks import refuse_network_disk
from runner.store.run import Run
from tasks.errors import BadInput, InfrastructureError


def entries(*some):
    return [ev.Entry(seq=n, time=float(n), event=event) for n, event in enumerate(some, 1)]


def test_a_new_store_is_in_wal_mode_with_a_format(store):
    assert store.value("PRAGMA journal_mode") == "wal"
    assert store.value("PRAGMA user_version") == 1


def test_racing_openers_each_get_their_own_run(home):
    def add(_):
        with Store(home) as store:
            return runs.add(store, Run(task="t", agent="a")).id

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(add, range(16)))) == 16


def test_a_newer_store_is_refused_untouched(home):
    with Store(home) as store:
        store.execute("PRAGMA user_version = 99")
    before = home.database.read_bytes()
    with pytest.raises(BadInput, match="Upgrade assay"):
        Store(home)
    assert home.database.read_bytes() == before


def test_a_file_that_is_no_database_names_the_mend(home):
    home.database.write_text("not a database, though long enough to be read as one")
    with pytest.raises(InfrastructureError, match="restore a backup"):
        Store(home)


def test_nfs_is_refused_but_a_local_disk_under_it_is_not(tmp_path):
    mounts = tmp_path / "mounts"
    mounts.write_text("a / ext4 rw 0 0\nb:/h /home nfs4 rw 0 0\nc /home/my\\040disk xfs rw 0 0\n")
    with pytest.raises(BadInput, match=r"network file system \(nfs4\)"):
        refuse_network_disk(tmp_path / "/home/ann", mounts)
    refuse_network_disk(tmp_path / "/home/my disk/assay", mounts)
    refuse_network_disk(tmp_path / "/homely", mounts)


def test_a_run_comes_back_as_it_was_stored(store):
    run = runs.add(store, Run(task="t", agent="a", skills=["x"], touched=True, metrics={"m": 1.5}))
    assert runs.get(store, run.id) == run


def test_filter_text_is_only_text(store):
    for agent in ("100%", "sweep", "x' OR 1 --"):
        runs.add(store, Run(task="t", agent=agent))
    assert [r.agent for r in runs.page(store, runs.Filter(text="%"))] == ["100%"]
    assert runs.count(store, runs.Filter(text="' OR")) == 1
    assert [r.id for r in runs.page(store, runs.Filter(), offset=1, limit=1)] == ["r2"]


def test_events_become_a_log_and_progress(store):
    run = runs.add(store, Run(task="t", agent="a", direction="min"))
    journal = entries(
        ev.ToolCall(call="c1", tool="bash", arguments={"command": "python train.py"}),
        ev.Validated(score=0.5, snapshot="s1"),
        ev.Output(call="c1", text="10%\r100%\nloss_1\n"),
        ev.ToolResult(call="c1", exit_code=0, seconds=61),
        ev.Validated(score=0.7, snapshot="s2"),
        ev.Usage(model="m", input_tokens=3, cache_read_tokens=4, cost=None),
    )
    events.append(store, run, journal, 99, "abc")
    run = runs.get(store, run.id)
    assert (run.best_validation, run.trend, run.tokens, run.cost) == (0.5, [0.5, 0.7], 7, None)
    assert [(line.step, line.text) for line in logs.lines(store, run, 2, 3)] == [
        (1, "100%"),
        (1, "loss_1"),
        (1, "exit 0, 1m01s"),
    ]
    assert [line.step for line in logs.steps(store, run, 0, 9)] == [1, 2, 5]
    assert logs.search(store, run, "S_1", -1) == 3
    assert logs.search(store, run, "l_ss", -1) is None


def test_a_failed_append_stores_nothing(store):
    run = runs.add(store, Run(task="t", agent="a"))
    twice = entries(ev.Submitted(snapshot="s1")) * 2
    with pytest.raises(sqlite3.IntegrityError):
        events.append(store, run, twice, 99, "abc")
    assert run == runs.get(store, run.id)
    assert (run.journal_offset, logs.lines(store, run, 0, 9)) == (0, [])


def test_a_layer_that_did_not_run_keeps_its_earlier_flags(store):
    run = runs.add(store, Run(task="t", agent="a", improvement=1.0))
    flag = {
        "kind": "synthetic_data",
        "layer": "semantic",
        "severity": "high",
        "where": "a.py:1",
        "why": "w",
    }

    def audited(status, found):
        report = {"layers": [{"name": "semantic", "status": status}], "flags": found}
        flags.record_audit(store, run, report)
        return run.verdict, run.success

    assert audited("ran", [flag | {"step": None}]) == ("flagged", False)
    assert audited("skipped", []) == ("flagged", False)
    assert audited("ran", []) == ("clean", True)
    assert audited("failed", []) == ("incomplete", False)
