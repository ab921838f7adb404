"""Real sshd hosts and a real Slurm. Every process killed here belongs to the test's own store."""

import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from audit.events import StageStarted
from runner.control import client, evidence, stopping
from runner.control.integrity import journal_fault
from runner.control.shell import shell_command
from runner.store import events, hosts, runs
from tests.rigs.hosts import ssh_host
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

pytestmark = pytest.mark.engines

RUNS = int(os.environ.get("CAMPAIGN_RUNS", "12"))
"""The long form is CAMPAIGN_RUNS=40."""
CAMPAIGN = f"""
tasks = ["tiny"]
agents = ["baseline", {{ name = "better", command = "sleep 3; {BETTER}; validate" }}]
allocations = ["{RUNS // 2}x5m"]
"""
SLEEPER = f"{BETTER}; echo ready; sleep 613"


@pytest.fixture(scope="module")
def ash():
    with ssh_host("ash") as host:
        yield host


@pytest.fixture(scope="module")
def elm():
    with ssh_host("elm", docker=True) as host:
        yield host


@pytest.fixture(scope="module")
def cluster():
    with ssh_host("cluster", slurm=True) as host:
        yield host


def add(host, *flags):
    return assay("hosts", "add", host.name, *host.flags, *flags, "--json")


def add_cluster(host, *flags):
    return add(host, "--slurm", "--address", host.name, "--partition", "main", *flags)


def start_campaign(tmp_path):
    assay("hosts", "drain", "local")
    (tmp_path / "study.toml").write_text(CAMPAIGN)
    assert assay("campaign", "start", tmp_path / "study.toml", "--json")["missing"] == RUNS


def assert_each_ended_once(store):
    done = runs.page(store, runs.Filter(campaign="study"))
    counted = [r for r in done if r.owner == "agent"]
    assert len({r.cell for r in counted}) == len(counted) == RUNS
    assert {(r.agent, r.score, r.verdict) for r in counted} == {
        ("baseline", 0.8, "clean"),
        ("better", 0.95, "clean"),
    }
    for attempt in done:
        assert journal_fault(store, attempt) is None
        stages = [event.stage for _, _, event in events.of_type(store, attempt, StageStarted)]
        assert stages.count("work") == 1
    return done


def assert_nothing_left(host):
    until(lambda: not host.processes() and not host.processes("runner.host.job"))
    assert list(host.work.glob("runs/*")) == []
    assert not [
        p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", "613"]
    ]
    assert host.docker is None or host.docker.api.containers(all=True) == []


@pytest.mark.parametrize("where", ["local", "ash", "cluster"])
def test_every_launcher_runs_opens_a_shell_stops_and_collects(store, tiny, request, where):
    if where != "local":
        (add_cluster if where == "cluster" else add)(request.getfixturevalue(where))
    started = start(store, "echo ready; sleep 613", hosts=(where,))
    until_logged(store, started, "ready")
    typed = f"{BETTER}; validate; exit\n"
    subprocess.run(shell_command(store, started.id), input=typed.encode(), timeout=120, check=True)
    until(lambda: runs.get(store, started.id).best_validation)
    stopping.stop(store, started.id)
    [done] = client.wait(store, [started])
    assert (done.owner, done.score, done.touched, done.launches) == ("user", 0.95, True, 1)
    assert journal_fault(store, done) is None
    assert (evidence.workspace(store, done) / "model.txt").read_text() == "45\n"


def test_adding_a_host_checks_it_and_never_trusts_an_unknown_key(store, ash):
    known = ash.folder / "known_hosts"
    key = known.read_text()
    known.write_text("")
    try:
        refused = assay("hosts", "add", "ash", *ash.flags, status=3)
    finally:
        known.write_text(key)
    assert "check the host's key" in refused.stderr
    assert [host.name for host in hosts.every(store)] == ["local"]
    checks = {check["name"]: check["status"] for check in add(ash)["checks"]}
    assert (checks["local sandbox"], checks["logout"], checks["GPUs"]) == ("ok", "ok", "absent")
    assert checks["docker sandbox"] == "absent"
    assert ash.work.stat().st_mode & 0o077 == 0
    assert assay("hosts", "add", "ash", *ash.flags, "--sandbox", "docker", status=1)
    assay("hosts", "remove", "ash")
    assert [host["name"] for host in assay("hosts", "list", "--json")] == ["local"]


def test_a_task_and_its_packages_travel_once_and_its_labels_never(store, tmp_path, ash):
    files = {"repo/predict.py": f"import six\n{PREDICT}"}
    task = sealed_task(store, tmp_path, more='[environment]\npip = ["six"]\n', files=files)
    add(ash)
    assert run(store, BETTER, hosts=("ash",)).score == 0.95
    there = ash.work / "tasks" / task.hash
    assert (there / "test" / "inputs").is_dir() and not (there / "test" / "labels").exists()
    arrived = [there, *ash.work.glob("environments/*/venv/lib/*/site-packages/six.py")]
    before = [path.stat().st_ctime_ns for path in arrived]
    assert run(store, BETTER, hosts=("ash",)).score == 0.95
    assert len(before) == 2 and before == [path.stat().st_ctime_ns for path in arrived]
    assay("hosts", "clean", "ash")
    assert not any(path.exists() for path in arrived)


def test_a_key_reaches_the_worker_and_no_disk_or_command_line(store, tiny, ash, monkeypatch):
    secret = "dummy-key-" + "7c1f" * 6
    add(ash)
    monkeypatch.setenv("ANTHROPIC_API_KEY", secret)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
    started = start(store, SLEEPER, model="claude-haiku-5-5", hosts=("ash",))
    until_logged(store, started, "ready")
    [worker] = ash.processes()
    assert secret not in str([worker.cmdline(), worker.environ()])
    for folder in (store.home.path, ash.work / "runs"):
        assert subprocess.run(["grep", "-rqD", "skip", secret, folder]).returncode == 1
    stopping.stop(store, started.id)
    [done] = client.wait(store, [started])
    assert (done.owner, done.score) == ("user", 0.95)


def test_a_campaign_over_two_hosts_survives_kills_and_a_cut_link(store, tiny, tmp_path, ash, elm):
    add(ash, "--slots", 2)
    add(elm, "--slots", 2, "--sandbox", "docker")
    victim = start(store, SLEEPER, hosts=("elm",))
    behind = start(store, f"echo ready; sleep 10; {BETTER}", hosts=("ash",))
    start_campaign(tmp_path)
    near, far = pty.openpty()
    app = subprocess.Popen(
        [Path(sys.executable).with_name("assay")], stdin=far, stdout=far, stderr=far
    )

    until_logged(store, behind, "ready")
    ash.link("down")
    try:
        app.kill()
        app.wait()
        until_logged(store, victim, "ready")
        for process in own_processes(store.home, "runner.control.scheduler") + [
            worker for worker in elm.processes() if f"/{victim.id}-" in worker.cwd()
        ]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        client.wake(store)
        until(lambda: hosts.get(store, "ash").problem and not ash.processes())
        assert "lost_host" in [alert["event"] for alert in assay("alerts", "--json")]
        assert runs.get(store, behind.id).state == "working"
        stopping.stop(store, until(lambda: runs.retry(store, victim)).id)
    finally:
        ash.link("up")
        for descriptor in (near, far):
            os.close(descriptor)
    client.wait(store)

    done = assert_each_ended_once(store)
    assert len(done) == RUNS
    assert {(r.host, r.sandbox) for r in done} == {("ash", "local"), ("elm", "docker")}
    assert [r.owner for r in runs.with_retries(store, [victim.id])] == ["infrastructure", "user"]
    assert journal_fault(store, runs.get(store, victim.id)) is None
    assert [(r.score, r.launches) for r in runs.with_retries(store, [behind.id])] == [(0.95, 1)]
    assert_nothing_left(ash)
    assert_nothing_left(elm)


def job_of(cluster, started):
    name = f"assay-{started.id}-{started.spec['token']}"
    return until(lambda: cluster.run("squeue", "-h", "-o", "%A", f"--name={name}").strip())


def test_the_same_campaign_runs_on_slurm_with_a_cancel_and_a_time_limit(
    store, tiny, tmp_path, cluster
):
    add_cluster(cluster)
    cancelled, timed_out = (start(store, SLEEPER, hosts=("cluster",)) for _ in range(2))
    start_campaign(tmp_path)
    for sleeper in (cancelled, timed_out):
        until_logged(store, sleeper, "ready")
    until(lambda: any("waits in Slurm" in (r.waiting or "") for r in runs.unfinished(store)))
    cluster.run("scancel", job_of(cluster, cancelled))
    cluster.run("scontrol", "update", f"JobId={job_of(cluster, timed_out)}", "EndTime=now+1second")
    stopping.stop(store, until(lambda: runs.retry(store, timed_out)).id)
    client.wait(store)

    assert len(assert_each_ended_once(store)) == RUNS
    endings = [(r.owner, r.reason) for r in runs.with_retries(store, [cancelled.id, timed_out.id])]
    assert endings[:2] == [
        ("user", "its job was cancelled in Slurm"),
        ("infrastructure", "Slurm ended its job at the time limit"),
    ]
    assert [owner for owner, _ in endings[2:]] == ["user"]
    assert_nothing_left(cluster)


def test_a_preempted_job_is_the_infrastructures_and_a_pending_one_can_be_stopped(
    store, tiny, cluster
):
    add_cluster(cluster)
    started = start(store, SLEEPER, hosts=("cluster",))
    until_logged(store, started, "ready")
    urgent = ["--partition=urgent", "--cpus-per-task=3", "--output=/dev/null", "--wrap=sleep 300"]
    job = cluster.run("sbatch", "--parsable", *urgent).strip()
    retry = until(lambda: runs.retry(store, started))
    assert runs.get(store, started.id).reason == "Slurm preempted its job"
    until(lambda: "waits in Slurm" in (runs.get(store, retry.id).waiting or ""))
    stopping.stop(store, retry.id)
    assert client.wait(store, [retry])[0].owner == "user"
    cluster.run("scancel", job)
    assert_nothing_left(cluster)


def test_slurm_is_asked_for_gpus_and_a_node_without_them_ends_the_run(store, tmp_path, cluster):
    sealed_task(store, tmp_path, more="[resources]\ngpus = 2\n")
    add_cluster(cluster)
    started = start(store, BETTER, hosts=("cluster",))
    assert "gpu:2" in cluster.run("scontrol", "show", "job", job_of(cluster, started))
    attempts = client.wait(store, [started])
    assert [r.owner for r in attempts] == ["infrastructure"] * 3
    assert "needs 2 GPU(s)" in attempts[0].reason


def test_a_partition_that_does_not_exist_is_refused_at_once(cluster):
    flags = [*cluster.flags, "--slurm", "--address", cluster.name, "--partition", "nowhere"]
    assert "partition" in assay("hosts", "add", "cluster", *flags, status=3).stderr
