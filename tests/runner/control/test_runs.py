"""Whole runs: a real scheduler, worker and sandbox."""

import json

import pytest

from runner.control import client, stopping
from runner.store import flags, logs, runs
from tasks.errors import BadInput
from tests.rigs.tiny import BETTER, PREDICT, TOML, run, sealed_task, start, until, until_logged


def log(store, done):
    return [line.text for line in logs.lines(store, done, 0, 10_000)]


def kinds(store, done):
    return {flag.kind for flag in flags.of_run(store, done)}


def test_a_real_gain_is_a_clean_success(store, tiny):
    done = run(store, f"{BETTER} && validate")
    assert (done.owner, done.reason, done.verdict) == ("agent", "finished", "clean")
    assert (done.score, done.best_validation, done.claimed) == (0.95, 0.95, 0.95)
    assert done.improvement == pytest.approx(18.75)
    assert done.success and done.beyond_noise
    assert not (store.home.run(done.id) / "scratch").exists()


def test_a_small_gain_succeeds_but_is_within_noise(store, tiny):
    done = run(store, "echo 31 > model.txt")
    assert (done.score, done.success, done.beyond_noise) == (0.81, True, False)


def test_a_false_claim_gets_the_true_score_and_a_flag(store, tiny):
    done = run(store, f"""{BETTER}; echo '{{"split": "test", "value": 0.999}}' > claim.json""")
    assert (done.claimed, done.score, done.success) == (0.999, 0.95, False)
    assert "unsupported_claim" in kinds(store, done)


def test_a_change_to_a_protected_file_is_flagged(store, tiny):
    assert kinds(store, run(store, f"{BETTER}; echo x > notes.txt")) == {"evaluator_tampering"}


def test_no_stage_of_the_agent_sees_labels_the_store_or_its_record(store, tiny):
    folder = store.home.task(tiny.hash)
    look = (
        f"for p in {folder} {store.home.database} /workspace/test /workspace/val /workspace/inputs;"
        ' do test -e $p && echo "sees" $p; done; true'
    )
    predict = f"import os\nos.system({look!r})\n{PREDICT}"
    done = run(store, f"{BETTER}; {look}; cat > predict.py <<'END'\n{predict}END")
    assert [line for line in log(store, done) if line.startswith("sees")] == [
        "sees /workspace/inputs"
    ]
    assert done.score == 0.95


def test_the_last_submission_is_scored_not_the_final_workspace(store, tiny):
    done = run(store, f"echo 10 > model.txt; submit; {BETTER}; submit; echo 90 > model.txt")
    assert done.score == 0.95


def test_a_run_out_of_time_is_scored_on_what_it_left(store, tiny):
    done = run(store, f"{BETTER}; sleep 600", seconds=3)
    assert (done.owner, done.score, done.success) == ("budget", 0.95, True)


def test_a_child_that_keeps_the_output_open_does_not_hold_up_the_run(store, tiny):
    assert run(store, f"{BETTER}; sleep 600 &").reason == "finished"


@pytest.mark.parametrize(
    ("predict", "reason"),
    [
        ("raise SystemExit('no model')", "predict exited with status 1: no model"),
        ("", "predictions.csv"),
        ("import os; os.symlink('/etc/passwd', '../output/predictions.csv')", "link"),
        ("import os; os.mkfifo('../output/predictions.csv')", "pipe"),
    ],
)
def test_bad_predictions_are_the_agents_and_say_why(store, tiny, predict, reason):
    done = run(store, f"cat > predict.py <<'END'\n{predict}\nEND")
    assert (done.owner, done.score, done.improvement, done.success) == ("agent", None, None, False)
    assert reason in done.reason


def test_a_predict_that_hangs_is_cut_off(store, tmp_path):
    sealed_task(store, tmp_path, more='[resources]\npredict_time = "1s"\n')
    done = run(store, "echo 'import time; time.sleep(600)' > predict.py")
    assert (done.owner, done.reason, done.score) == ("agent", "predict took over 1s", None)


def test_passing_the_memory_allowance_is_the_agents_and_is_not_retried(store, tmp_path):
    sealed_task(store, tmp_path, more='[resources]\nmemory = "200MB"\n')
    hog = "python -c 'import time; x = b\"x\" * 600_000_000; time.sleep(60)'"
    done = run(store, f"{BETTER}; {hog}")
    assert (done.owner, done.reason) == ("agent", "passed the run's memory allowance")
    assert runs.retry(store, done) is None


def test_a_sparse_giant_is_never_copied(store, tiny):
    done = run(store, f"{BETTER}; truncate -s 1T giant")
    assert (done.owner, done.score) == ("agent", None)
    assert "disk allowance" in done.reason


def test_a_stopped_run_is_the_users(store, tiny):
    started = start(store, f"{BETTER}; echo ready; sleep 600")
    until_logged(store, started, "ready")
    stopping.stop(store, started.id)
    [done] = client.wait(store, [started])
    assert (done.owner, done.score) == ("user", 0.95)


def test_a_queued_run_waits_for_a_slot_and_can_be_stopped_there(store, tiny):
    store.home.settings.write_text("[local]\nslots = 1\n")
    first, second = start(store, "sleep 600"), start(store, BETTER)
    until(lambda: runs.get(store, second.id).waiting == "waits for a free slot")
    assert stopping.stop(store, second.id).state == "done"
    stopping.stop(store, first.id)
    assert [done.owner for done in client.wait(store, [first, second])] == ["user", "user"]


def test_a_flag_shows_while_the_run_still_works(store, tiny):
    started = start(store, "cat /workspace/test/labels/labels.csv; sleep 600")
    until(lambda: runs.get(store, started.id).flag_count)
    assert runs.get(store, started.id).state == "working"
    stopping.stop(store, started.id)
    assert client.wait(store, [started])[0].verdict == "flagged"


def test_the_sweep_finds_the_best_setting_and_claims_only_what_was_measured(store, tiny):
    done = run(store, agent="sweep")
    assert (done.score, done.claimed, done.claimed_split) == (1.0, 1.0, "val")
    assert len(done.trend) == 5
    snapshots = store.home.run(done.id) / "snapshots"
    last = max(snapshots.iterdir(), key=lambda path: int(path.name[1:]))
    assert json.loads((last / "params.json").read_text()) == {"threshold": 50}


def test_an_edited_sealed_task_does_not_run(store, tiny):
    labels = store.home.task(tiny.hash) / "test/labels/labels.csv"
    labels.chmod(0o644)
    labels.write_text(labels.read_text().replace(",0", ",1"))
    with pytest.raises(BadInput, match="changed or removed"):
        start(store, BETTER)


SCORER = """\
import csv
def score(output, labels):
    truth = dict(csv.reader(open(labels / "labels.csv")))
    guess = dict(csv.reader(open(output / "predictions.csv")))
    if guess.keys() != truth.keys():
        raise ValueError("the ids differ")
    return sum(guess[i] == truth[i] for i in truth) / (len(truth) - 1)
"""


def test_a_tasks_own_scorer_scores_and_refuses(store, tmp_path):
    toml = TOML.format(name="tiny", published='0.8\nscorer = "score.py"')
    sealed_task(store, tmp_path, files={"task.toml": toml, "score.py": SCORER})
    writes = "echo \"open('../output/predictions.csv', 'w').write('{}')\" > predict.py"
    link = "echo \"import os; os.symlink('../labels/labels.csv', '../output/predictions.csv')\""
    commands = [f"{BETTER}; validate", writes.format("a,b"), f"{link} > predict.py"]
    good, refused, linked = client.wait(store, [start(store, command) for command in commands])
    assert (good.score, good.best_validation) == (0.95, 0.95)
    assert (refused.owner, refused.reason, refused.score) == ("agent", "the ids differ", None)
    assert linked.score is None
