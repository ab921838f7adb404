"""Kills and damage. Every process killed here belongs to the test's own store."""

import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from audit.events import StageStarted, Started
from runner.control import alerts, client, hosting, queueing, retrying, stopping
from runner.control.auditing import audit_run
from runner.control.integrity import journal_fault
from runner.store import Store, events, runs
from tasks.errors import BadInput
from tests.rigs.tiny import (
    BETTER,
    PREDICT,
    assay,
    own_processes,
    run,
    sealed_task,
    start,
    until,
    until_logged,
)

SCHEDULER, WORKER = "runner.control.scheduler", "runner.worker"
SLOW_PREDICT = f"cat > predict.py <<'END'\nimport time\nprint('on it')\ntime.sleep(2)\n{PREDICT}END"


def kill(home, module):
    victims = until(lambda: own_processes(home, module))
    for victim in victims:
        with suppress(psutil.NoSuchProcess):
            victim.kill()


def stages(store, done):
    return [event.stage for _, _, event in events.of_type(store, done, StageStarted)]


def test_a_killed_scheduler_costs_the_run_nothing(store, tiny):
    started = start(store, f"echo ready; sleep 1; {BETTER}")
    until_logged(store, started, "ready")
    kill(store.home, SCHEDULER)
    [done] = client.wait(store)
    assert (done.id, done.score, done.launches) == (started.id, 0.95, 1)


def test_a_worker_killed_at_work_is_retried_twice_and_leaves_no_process(store, tiny):
    attempt = first = start(store, "echo ready; sleep 612")
    for _ in range(3):
        until_logged(store, attempt, "ready")
        children = until(lambda: own_processes(store.home, WORKER))[0].children(recursive=True)
        kill(store.home, WORKER)
        until(lambda a=attempt: runs.get(store, a.id).state == "done")
        assert children and psutil.wait_procs(children, timeout=30)[1] == []
        attempt = runs.retry(store, attempt)
    done = runs.with_retries(store, [first.id])
    assert [(r.owner, r.retry_of) for r in done] == [
        ("infrastructure", None),
        ("infrastructure", "r1"),
        ("infrastructure", "r2"),
    ]
    assert [journal_fault(store, r) for r in done] == [None] * 3


def test_a_worker_killed_while_predicting_repeats_only_that_stage(store, tiny):
    started = start(store, f"{BETTER}; {SLOW_PREDICT}")
    until_logged(store, started, "on it")
    kill(store.home, WORKER)
    [done] = client.wait(store, [started])
    assert (done.owner, done.score) == ("agent", 0.95)
    assert stages(store, done) == ["work", "predict", "predict"]


def test_a_fault_in_scoring_is_retried_from_the_finished_work(store, tiny):
    started = start(store, f"echo ready; sleep 1; {BETTER}")
    until_logged(store, started, "ready")
    kill(store.home, SCHEDULER)
    until(lambda: not own_processes(store.home, WORKER))
    (store.home.run(started.id) / "output" / "predictions.csv").write_text("id,prediction\n")
    spoiled, again = client.wait(store, [started])
    assert (spoiled.owner, spoiled.score) == ("infrastructure", None)
    assert (again.score, again.verdict) == (0.95, "clean")
    assert [event.run for _, _, event in events.of_type(store, again, Started)] == [started.id]


def test_an_altered_journal_is_reported_and_is_never_clean(store, tiny):
    done = run(store, f"echo honest; {BETTER}")
    file = store.home.run(done.id) / "journal.jsonl"
    whole = file.read_bytes()
    file.write_bytes(whole.replace(b"honest", b"forged"))
    assert "altered" in assay("runs", "show", done.id, "--json")["journal_fault"]
    assert audit_run(store, done.id).verdict == "incomplete"
    assert not runs.get(store, done.id).success
    file.write_bytes(b"".join(whole.splitlines(keepends=True)[:-1]))
    assert "altered" in journal_fault(store, done)


def test_a_run_that_counts_cannot_be_tried_again(store, tiny):
    with pytest.raises(BadInput, match="counts in the results"):
        retrying.retry(store, run(store, "true").id)


def test_racing_commands_never_launch_a_run_twice(store, tiny):
    def command(_):
        return assay("run", "tiny", "--command", BETTER, "--repeats", 2, "--json")

    with ThreadPoolExecutor(3) as pool:
        ids = [value["id"] for values in pool.map(command, range(3)) for value in values]
    assert len(set(ids)) == runs.count(store, runs.Filter()) == 6
    for done in runs.page(store, runs.Filter()):
        assert (done.launches, done.score, stages(store, done)) == (1, 0.95, ["work", "predict"])


@pytest.mark.parametrize("kills", [12, pytest.param(200, marks=pytest.mark.engines)])
def test_random_kills_lose_no_run_and_count_none_twice(store, tiny, kills):
    chance, asked, killed = random.Random(7), [], 0
    while killed < kills:
        if runs.count_unfinished(store) < 3:
            request = queueing.Request("tiny", command=f"sleep 0.2; {BETTER}", repeats=3)
            asked += queueing.start(store, request)
        client.wake(store)
        time.sleep(chance.uniform(0, 1.2))
        victims = own_processes(store.home, SCHEDULER) + own_processes(store.home, WORKER)
        with suppress(psutil.NoSuchProcess, IndexError):
            chance.choice(victims).kill()
            killed += 1
    client.wait(store)
    chains = [runs.with_retries(store, [first.id]) for first in asked]
    assert sum(map(len, chains)) == runs.count(store, runs.Filter())
    for *lost, last in chains:
        assert all(r.owner == "infrastructure" and r.score is None for r in lost)
        given_up = last.owner == "infrastructure" and last.attempt == 3
        assert given_up or (last.owner, last.score, last.verdict) == ("agent", 0.95, "clean")
        for attempt in (*lost, last):
            assert journal_fault(store, attempt) is None
            assert stages(store, attempt).count("work") <= 1
    assert sum(chain[-1].owner == "agent" for chain in chains) > len(chains) / 2
    until(lambda: not own_processes(store.home, WORKER))
    assert list(store.home.path.glob("runs/*/scratch")) == []


def test_after_a_restart_a_run_waits_for_its_key_and_says_so(store, tiny, monkeypatch):
    variables = {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}
    hosting.drain(store, "local")
    with monkeypatch.context() as with_key:
        for name, value in variables.items():
            with_key.setenv(name, value)
        started = start(store, BETTER, model="claude-haiku-5-5")
    assert "dummy" not in str(own_processes(store.home, SCHEDULER)[0].environ())
    kill(store.home, SCHEDULER)
    hosting.drain(store, "local", drained=False)
    until(lambda: "set ANTHROPIC_API_KEY" in (runs.get(store, started.id).waiting or ""))
    assert "needs_key" in [alert.event for alert in alerts.current(store)]
    [done] = assay("runs", "wait", "--json", variables=variables)
    assert done["score"] == 0.95


@pytest.mark.engines
def test_a_full_disk_stops_the_run_cleanly_and_leaves_the_store_whole(tmp_path, monkeypatch):
    disk = tmp_path / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", disk], check=True)
    try:
        monkeypatch.setenv("ASSAY_HOME", str(disk / "home"))
        with Store() as store:
            sealed_task(store, tmp_path / "task")
            earlier = run(store, BETTER)
            started = start(store, "while true; do echo ready; sleep 0.1; done")
            until_logged(store, started, "ready")
            subprocess.run(["sh", "-c", "cat /dev/zero > filler"], cwd=disk, capture_output=True)
            until(lambda: not own_processes(store.home, WORKER))
            (disk / "filler").unlink()
            client.wake(store)
            retry = until(lambda: runs.retry(store, started))
            stopping.stop(store, retry.id)
            stopped, _ = client.wait(store, [started])
            assert stopped.owner == "infrastructure"
            assert "disk is full" in stopped.reason or "No space" in stopped.reason
            assert (store.damage(), journal_fault(store, stopped)) == (None, None)
            assert runs.get(store, earlier.id) == earlier
            assert run(store, BETTER).score == 0.95
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
