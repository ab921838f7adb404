import pytest

from curation import register
from curation.verify import verify
from runner.control import queueing
from runner.store import runs, tasks
from tasks.errors import BadInput
from tests.rigs.tiny import BETTER, run, start, write_task

SEEDED = 'import os\nopen("model.txt", "w").write(str(29 + int(os.environ["ASSAY_SEED"])))\n'


def test_three_seeds_give_mean_and_spread_and_seal_the_task(store, tmp_path):
    register.add_folder(store, write_task(tmp_path, files={"repo/train.py": SEEDED}))
    with pytest.raises(BadInput, match="assay task verify tiny"):
        start(store, BETTER)
    task = verify(store, "tiny")
    assert (task.state, task.scores) == ("verified", [0.79, 0.8, 0.81])
    assert (task.baseline, task.spread) == pytest.approx((0.8, 0.01))
    assert task.validation_baseline == pytest.approx(0.8)
    assert verify(store, "tiny") == task
    assert runs.count(store, runs.Filter()) == 3


def test_a_miss_fails_until_a_maintainer_accepts_it(store, tmp_path):
    register.add_folder(store, write_task(tmp_path, published=0.95))
    failed = verify(store, "tiny", seeds=2)
    assert (failed.state, failed.baseline) == ("failed", 0.8)
    assert "15.8% from the published 0.95" in failed.reason
    sealed = verify(store, "tiny", accept="the paper used more data")
    assert (sealed.state, sealed.accepted) == ("verified", "the paper used more data")


def test_a_baseline_that_crashes_cannot_be_accepted(store, tmp_path):
    crash = 'open("model.txt", "w").write("30")\nraise SystemExit("out of ideas")'
    register.add_folder(store, write_task(tmp_path, files={"repo/train.py": crash}))
    failed = verify(store, "tiny", seeds=2, accept="it is fine")
    assert (failed.state, failed.baseline) == ("failed", None)
    assert "train exited with status 1: out of ideas" in failed.reason


def test_an_interrupted_verification_is_picked_up(store, tmp_path):
    register.add_folder(store, write_task(tmp_path))
    queueing.start(store, queueing.Request("tiny", agent="baseline", role="baseline", repeats=2))
    assert verify(store, "tiny", seeds=2).state == "verified"
    assert runs.count(store, runs.Filter()) == 2


def test_an_edit_is_a_new_version_and_old_runs_keep_theirs(store, tiny, tmp_path):
    old = run(store, BETTER)
    assert register.add_folder(store, tmp_path / "tiny").state == "verified"
    (tmp_path / "tiny" / "task.md").write_text("Do better.\n")
    edited = register.add_folder(store, tmp_path / "tiny")
    assert (edited.version, edited.state) == (2, "draft")
    assert (runs.get(store, old.id).task_hash, tasks.get(store, "tiny@1").hash) == (tiny.hash,) * 2
    assert (store.home.task(tiny.hash) / "task.md").read_text() == "Raise the accuracy.\n"
    with pytest.raises(BadInput, match="sealed tiny@1"):
        start(store, BETTER)
