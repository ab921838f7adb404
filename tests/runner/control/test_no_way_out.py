"""An agent cannot take a bad run of its own out of the results."""

import multiprocessing
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest

from runner.control import client
from runner.store import Store
from runner.worker.snapshots import Snapshots
from tasks.scoring import refuse_unsafe_output
from tests.rigs.tiny import BETTER, TOML, run, sealed_task, start

FRAGILE_SCORER = """\
import os, sys
def score(output, labels):
    [name] = os.listdir(output)
    if name == "abort":
        os.abort()
    if name == "exit":
        sys.exit(0)
    if name != "nothing":
        raise ValueError(f"{name} is not wanted")
"""


def predicting(script):
    """An agent whose `predict` is this shell script, run in the output folder."""
    code = f"import os; os.chdir('../output'); os.system({script!r})"
    return f"printf %s {shlex.quote(code)} > predict.py"


def test_output_that_breaks_the_scorer_is_the_agents(store, tmp_path):
    toml = TOML.format(name="tiny", published='0.8\nscorer = "score.py"')
    sealed_task(store, tmp_path, files={"task.toml": toml, "score.py": FRAGILE_SCORER})
    reasons = {
        "abort": "ended early",
        "exit": "ended early",
        "nothing": "returned None",
        r"$(printf 'a\377')": "a? is not wanted",
    }
    started = [start(store, predicting(f"touch {name}") + "; validate") for name in reasons]
    for done, reason in zip(client.wait(store, started), reasons.values(), strict=True):
        assert (done.owner, done.score) == ("agent", None)
        assert reason in done.reason


def test_a_sparse_output_is_refused_and_not_read(store, tmp_path):
    sealed_task(store, tmp_path)
    done = run(store, predicting("truncate -s 1T endless"))
    assert (done.owner, done.score) == ("agent", None)
    assert "disk allowance" in done.reason


@pytest.mark.engines
def test_a_disk_that_the_agent_fills_at_a_stroke_is_the_agents(tmp_path, monkeypatch):
    # The worker writes meanwhile, and tmpfs gives nothing to a call that asks for a page too many.
    most = "$(($(df -B1 --output=avail . | tail -n 1) - 8000000))"
    fill = f"fallocate -l {most} filler; cat /dev/zero >> filler; echo full; sleep 60"
    disk = tmp_path / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", disk], check=True)
    try:
        monkeypatch.setenv("ASSAY_HOME", str(disk / "home"))
        with Store() as store:
            sealed_task(store, tmp_path / "task", more='[resources]\ndisk = "20MB"\n')
            for command in (f"{BETTER}; {fill}", predicting(fill)):
                done = run(store, command)
                assert (done.owner, done.retry_of) == ("agent", None)
                assert "disk allowance" in done.reason
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def as_an_ordinary_user(check):
    """Permissions never stop root, so the check runs in a child that gives root up."""

    def child():
        if os.geteuid() == 0:
            os.setuid(4321)
        with tempfile.TemporaryDirectory() as folder:
            check(Path(folder))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == 0


def test_a_locked_workspace_is_still_taken_and_restored():
    def check(folder):
        workspace = folder / "work" / "repo"
        workspace.mkdir(parents=True)
        (workspace / "model.py").write_text("one")
        snapshots = Snapshots(folder / "snapshots", workspace, 2**20)
        workspace.chmod(0)
        name = snapshots.take()
        (workspace / "cache").mkdir(mode=0o555)
        workspace.chmod(0)
        snapshots.restore(name)
        assert [path.read_text() for path in workspace.iterdir()] == ["one"]

    as_an_ordinary_user(check)


def test_output_that_cannot_be_read_is_invalid():
    def check(folder):
        (folder / "extra").touch(mode=0)
        assert "cannot be read" in refuse_unsafe_output(folder).reason

    as_an_ordinary_user(check)
