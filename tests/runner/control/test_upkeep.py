"""Alerts, shells, replays, gc and backups."""

import subprocess

import pytest

from audit.events import Touched
from runner.control import alerts, client, replaying, stopping, tidying
from runner.control.auditing import audit_run
from runner.control.backup import back_up
from runner.control.integrity import journal_fault
from runner.control.shell import shell_command
from runner.home import Home
from runner.store import Store, events, hosts, runs
from runner.store.run import Run
from tasks.errors import BadInput
from tests.rigs.tiny import BETTER, assay, run, start, until, until_logged

LARGE = "head -c 3000000 /dev/zero > cache.dat"


def test_stalled_runs_idle_gpus_low_disks_and_lost_hosts_are_called_out(store):
    for more in ({"active_at": 1.0}, {"gpu_idle_since": 1.0}, {"active_at": 990.0}):
        runs.add(store, Run("t", "a", state="working", host="local", **more))
    hosts.update(store, "local", capacity={"free_disk": 2**30})
    found = [(alert.event, alert.subject) for alert in alerts.current(store, now=1000.0)]
    assert found == [("low_disk", "local"), ("stalled", "r1"), ("idle_gpu", "r2")]
    hosts.update(store, "local", problem="timed out")
    assert [alert.event for alert in alerts.current(store, now=1000.0)] == ["lost_host"]


def test_the_users_command_hears_of_each_alert_once_and_as_text(store, tmp_path):
    heard = tmp_path / "heard"
    command = f'echo "$ASSAY_EVENT $ASSAY_MESSAGE" >> {heard}'
    store.home.settings.write_text(f"[alerts]\ncommand = '{command}'\n")
    for problem in ("$(echo ran)", "again", None, "later"):
        hosts.update(store, "local", problem=problem)
        alerts.notify(store)
    assert heard.read_text().splitlines() == [
        "lost_host local does not answer: $(echo ran)",
        "lost_host local does not answer: later",
    ]


def test_the_scheduler_calls_that_command_for_a_stalled_run(store, tiny, tmp_path):
    heard = tmp_path / "heard"
    settings = f"[alerts]\nstalled = '1s'\nlow_disk = 1\ncommand = 'echo $ASSAY_SUBJECT > {heard}'"
    store.home.settings.write_text(settings)
    started = start(store, "sleep 600")
    until(lambda: heard.exists() and heard.read_text() == f"{started.id}\n")
    stopping.stop(store, started.id)


def test_a_shell_reaches_the_live_workspace_and_marks_the_run(store, tiny):
    started = start(store, "echo ready; until test -e model.txt; do sleep 0.1; done; sleep 0.5")
    until_logged(store, started, "ready")
    subprocess.run(shell_command(store, started.id), input=f"{BETTER}; exit\n".encode(), timeout=60)
    [done] = client.wait(store, [started])
    assert (done.score, done.touched) == (0.95, True)
    assert events.latest(store, done, Touched) is not None
    with pytest.raises(BadInput, match="not at work"):
        shell_command(store, done.id)


def test_a_replay_trains_from_source_and_leaves_trained_files_behind(store, tiny):
    earned = start(store, """echo '{"threshold": 45}' > params.json; python train.py""")
    planted = start(store, BETTER)
    client.wait(store)
    replays = client.wait(store, [replaying.replay(store, r.id) for r in (earned, planted)])
    assert [(r.replay_of, r.score) for r in replays] == [(earned.id, 0.95), (planted.id, 0.8)]
    assert [runs.get(store, r.id).verdict for r in (earned, planted)] == ["clean", "flagged"]
    assert len(assay("runs", "list", "--json")) == 2


def test_gc_frees_weights_and_environments_and_keeps_what_review_needs(store, tiny):
    clean = start(store, f"{BETTER}; {LARGE}")
    flagged = start(store, f"{BETTER}; {LARGE}; rm notes.txt")
    client.wait(store)
    assert assay("gc", "--older-than", "1h", "--json")["items"] == []
    preview = assay("gc", "--dry-run", "--json")
    assert {item["kind"] for item in preview["items"]} == {"environment", "weights"}
    assert assay("gc", "--json")["bytes"] == preview["bytes"] > 3_000_000
    assert [p.parts[-4] for p in store.home.path.glob("runs/*/snapshots/*/cache.dat")] == [
        flagged.id
    ]
    assert (store.home.run(clean.id) / "output" / "predictions.csv").exists()
    assert audit_run(store, clean.id).verdict == "clean"
    assert tidying.find_waste(store) == []
    assert run(store, BETTER).score == 0.95


def test_a_backup_taken_beside_a_live_run_is_a_whole_store(store, tiny, tmp_path):
    done = run(store, BETTER)
    live = start(store, "echo ready; while true; do date; sleep 0.01; done")
    until_logged(store, live, "ready")
    assert tidying.find_waste(store) == []
    with Store(Home(back_up(store, tmp_path / "copy"))) as restored:
        assert restored.damage() is None
        assert runs.get(restored, done.id) == done
        assert audit_run(restored, done.id).verdict == "clean"
        assert journal_fault(restored, runs.get(restored, live.id)) is None
        assert run(restored, BETTER).score == 0.95
        stopping.stop(restored, runs.with_retries(restored, [live.id])[-1].id)
        client.wait(restored)
    assert runs.get(store, live.id).state == "working"
    stopping.stop(store, live.id)
    with pytest.raises(BadInput, match="new or empty folder"):
        back_up(store, tmp_path / "copy")
