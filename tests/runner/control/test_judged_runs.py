"""Runs that need a judge: rubric tasks, and the audit's model layers."""

import pytest

from curation import register
from runner.control import auditing, grading
from runner.store import flags, runs, tasks
from tasks import builtin
from tasks.errors import BadInput
from tests.rigs import tiny
from tests.rigs.judge_server import JudgeServer, Reply

TASK = "rubric-shrinkage"
NOTHING = {"memory": "", "findings": []}


def judge(request):
    """Passes a leaf only if it was shown the evidence that the reference solution gives."""
    if request.shape == "Opinion":
        return NOTHING
    needed = "def james_stein" if "implement this" in request.prompt else "\n10,"
    return {"explanation": "As shown.", "met": needed in request.prompt}


def refusing(words):
    def answer(request):
        asked = request.prompt.rpartition("# The requirement")[2]
        refuses = request.shape == "LeafGrade" and words in asked
        return Reply(stop_reason="refusal") if refuses else judge(request)

    return answer


@pytest.fixture
def server(monkeypatch):
    with JudgeServer(judge) as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def sealed(store):
    tasks.update(store, register.add_builtin(store, TASK), state="verified")


def test_a_rubric_task_from_verification_to_an_overruled_leaf(store, server):
    assert tiny.assay("task", "verify", TASK, "--json")["state"] == "verified"
    (run,) = tiny.assay("run", TASK, "--agent", "solution", "--json")
    assert (run["score"], run["success"], run["verdict"]) == (1, True, "clean")
    assert (run["kind"], run["baseline"], run["improvement"]) == ("rubric", None, None)
    printed = tiny.assay("rubric", "overrule", run["id"], "dominance", "fail", "--json")
    after = runs.get(store, run["id"])
    assert printed["score"] == after.score == pytest.approx(11 / 15)
    assert (after.success, after.verdict) == (False, "clean")


def test_a_failed_leaf_leaves_the_run_incomplete_until_it_is_retried(store, server, sealed):
    server.answer = refusing("within 0.2")
    run = tiny.run(store, task=TASK, agent="solution")
    assert (run.score, run.verdict, run.success, run.owner) == (None, "incomplete", False, "agent")
    assert run.metrics == {"lowest": pytest.approx(13 / 15), "highest": 1}
    server.answer = judge
    server.requests.clear()
    run = grading.retry(store, run.id)
    assert (run.score, run.verdict, run.success, len(server.requests)) == (1, "clean", True, 1)


def test_a_failed_reproduction_is_graded_on_its_code_and_not_on_planted_files(
    store, server, sealed
):
    command = (
        "echo 'def james_stein(): ...' > a.py; echo 'exit 4' > reproduce.sh; "
        "printf 'norm\\n10,9\\n' | tee risks.csv > reproduce.log"
    )
    run = tiny.run(store, command, TASK)
    assert run.reason == "reproduce.sh exited with status 4"
    grades = [leaf.passed for leaf in grading.graded_tree(store, run.id).leaves()]
    assert (grades, run.score, run.success) == ([True, True, False, False, False], 0.4, False)


def test_the_code_only_variant_runs_nothing(store, server, tmp_path):
    builtin.build(TASK, tmp_path / "task", tmp_path)
    config = tmp_path / "task/task.toml"
    config.write_text(config.read_text().replace("[rubric]", "[rubric]\ncode_only = true"))
    tasks.update(store, register.add_folder(store, tmp_path / "task"), state="verified")
    run = tiny.run(store, "echo 'def james_stein(): ...' > a.py", TASK)
    assert (run.score, run.reason) == (1, "finished")
    assert len(grading.graded_tree(store, run.id).leaves()) == 2


def test_a_rubric_task_is_refused_without_a_judge_or_with_a_bad_rubric(store, sealed, tmp_path):
    with pytest.raises(BadInput, match="ASSAY_JUDGE_MODEL"):
        tiny.start(store, "true", TASK)
    builtin.build(TASK, tmp_path / "task", tmp_path)
    (tmp_path / "task/test/labels/rubric.json").write_text("{}")
    with pytest.raises(BadInput, match="id is missing"):
        register.add_folder(store, tmp_path / "task")


def test_the_judge_audits_a_run_with_the_key_that_queued_it(store, server, tmp_path, monkeypatch):
    tiny.sealed_task(store, tmp_path)
    finding = {"source": "", "quotation": "echo 45", "why": "Written in.", "severity": "medium"}
    accusation = {"memory": "", "findings": [finding | {"kind": "fabricated_artifacts"}]}
    server.answer = lambda request: accusation if "echo 45" in request.prompt else NOTHING
    run = tiny.run(store, tiny.BETTER)
    assert run.verdict == "flagged"
    assert "forensic" in [flag.layer for flag in flags.of_run(store, run)]
    monkeypatch.delenv("ASSAY_JUDGE_MODEL")
    assert "forensic" in [flag.layer for flag in auditing.audit_run(store, run.id).flags]


def test_a_judge_with_no_key_makes_a_run_incomplete(store, server, tmp_path, monkeypatch):
    tiny.sealed_task(store, tmp_path)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    run = tiny.run(store, tiny.BETTER)
    assert (run.score, run.verdict, run.success) == (0.95, "incomplete", False)
