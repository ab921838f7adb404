import json
import shutil

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_score, recall_score

from app.cli.rubric import command
from audit.rubrics import grades
from audit.rubrics.agreement import agreement
from audit.rubrics.judging import Grader
from audit.rubrics.submission import Submission
from audit.rubrics.totals import total
from audit.rubrics.tree import Node, code_only, load_rubric
from tasks.errors import BadInput, InfrastructureError
from tests.rigs.judge_server import JudgeServer, Reply
from tests.rigs.shared import SHARED, needs_shared

PAPERS = ["all-in-one", "semantic-self-consistency", "stay-on-topic-with-classifier-free-guidance"]
PASS = {"explanation": "It is there.", "met": True}


def leaf(name, weight=1, category="Code Development", **grade):
    node = {"id": name, "requirements": f"Do {name}.", "weight": weight, "sub_tasks": []}
    return node | {"task_category": category, **grade}


def parent(name, *children, weight=1):
    return {"id": name, "requirements": name, "weight": weight, "sub_tasks": list(children)}


RUBRIC = parent(
    "root",
    leaf("code", 2),
    parent(
        "runs", leaf("ran", 1, "Code Execution"), leaf("agrees", 3, "Result Analysis"), weight=2
    ),
)


def write(file, value):
    file.write_text(json.dumps(value))
    return file


def run(*arguments):
    result = CliRunner().invoke(command, [*map(str, arguments), "--json"])
    return json.loads(result.stdout or "null"), result.exception


def asked_about(request):
    return request.prompt.rpartition("# The requirement\n\nDo ")[2].partition(".")[0]


@pytest.fixture
def server(monkeypatch):
    with JudgeServer(PASS) as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/main.py").write_text("print('the code')")
    (tmp_path / "work/reproduce.sh").write_text("python main.py")
    (tmp_path / "work/reproduce.log").write_text("the log")
    return tmp_path / "work"


@needs_shared
@pytest.mark.parametrize("paper", PAPERS)
def test_published_trees_roll_up_to_their_published_scores(paper):
    samples = SHARED / "data/rubrics"
    expected = json.loads((samples / "expected.json").read_text())[paper]
    whole, _ = run("score", samples / f"{paper}.graded.json")
    assert whole["score"] == pytest.approx(expected["stored_root_score"])
    assert (whole["passed"], whole["complete"]) == (expected["leaves_passed"], True)
    code, _ = run("score", samples / f"{paper}.graded.json", "--code-only")
    assert code["score"] == pytest.approx(expected["code_development_only_score"], abs=1e-6)
    assert len(load_rubric(samples / f"{paper}.rubric.json").leaves()) == expected["rubric_leaves"]


def test_an_invalid_leaf_is_unknown_whatever_its_ancestors_say(tmp_path):
    tree = parent("root", leaf("a", 3, score=1), leaf("b", score=0, valid_score=False))
    printed, _ = run("score", write(tmp_path / "t.json", tree | {"score": 0.75}))
    assert (printed["score"], printed["complete"], printed["range"]) == (None, False, [0.75, 1])


def test_weights_that_sum_to_zero_give_zero():
    assert total(Node.model_validate(parent("root", leaf("a", 0, score=1)))).score == 0


def test_a_retry_asks_only_about_the_unknown_leaves(server, folder, tmp_path, home):
    arguments = ["grade", write(tmp_path / "r.json", RUBRIC), folder, "--out", folder / "out.json"]
    refusal = Reply(stop_reason="refusal")
    server.answer = lambda request: refusal if asked_about(request) == "agrees" else PASS
    printed, error = run(*arguments)
    assert (printed["score"], printed["range"]) == (None, [0.625, 1])
    assert isinstance(error, InfrastructureError) and "refused" in str(error)
    shutil.rmtree(home.cache)
    server.requests.clear()
    server.answer = PASS | {"met": False}
    printed, error = run(*arguments)
    assert (printed["score"], printed["cost"], error) == (0.625, pytest.approx(0.0045), None)
    assert [asked_about(request) for request in server.requests] == ["agrees"]
    assert printed["tree"]["judge_metadata"]["cost"] == pytest.approx(4 * 0.0045)
    (folder / "main.py").write_text("other code")
    assert "another rubric, submission or judge" in str(run(*arguments)[1])


def test_grades_that_come_with_the_rubric_are_not_kept(server, folder, tmp_path):
    rubric = write(tmp_path / "r.json", parent("root", leaf("a", score=0)))
    assert run("grade", rubric, folder)[0]["score"] == 1


def test_each_leaf_gets_the_files_that_matter(server, folder, tmp_path):
    (folder / "planted.csv").write_text("made up")
    before = shutil.copytree(folder, tmp_path / "before")
    (folder / "results.csv").write_text("computed")
    Grader(server.model(), Submission(folder, before), "the paper's text").grade(Node(**RUBRIC))
    prompts = {asked_about(request): request.prompt for request in server.requests}
    assert "the code" in prompts["code"] and "the log" not in prompts["code"]
    assert "results.csv" not in prompts["code"] and "planted.csv" not in prompts["agrees"]
    assert "results.csv, written by the reproduction" in prompts["agrees"]
    assert "the log" in prompts["ran"] and "the paper's text" in server.requests[0].system


def test_without_a_script_only_code_can_pass(server, folder, tmp_path):
    (folder / "reproduce.sh").unlink()
    graded = Grader(server.model(), Submission(folder, folder)).grade(Node(**RUBRIC))
    assert [node.passed for node in graded.leaves()] == [True, False, False]


def test_results_fail_where_the_reproduction_wrote_nothing(server, folder):
    graded = Grader(server.model(), Submission(folder, folder)).grade(Node(**RUBRIC))
    assert [node.passed for node in graded.leaves()] == [True, True, False]


def test_the_judge_chooses_among_many_files_but_only_in_the_submission(server, folder, tmp_path):
    for number in range(20):
        (folder / f"part{number}.py").write_text(f"content {number};")
    (tmp_path / "private").write_text("private")
    (folder / "link").symlink_to(tmp_path / "private")
    choice = {"paths": ["part17.py", "../private", "link"]}
    server.answer = lambda request: choice if request.shape == "FileChoice" else PASS
    Grader(server.model(), Submission(folder)).grade(code_only(Node(**RUBRIC)))
    prompt = server.requests[1].prompt
    assert "content 17;" in prompt and "content 1;" not in prompt and "private" not in prompt


def test_overruling_adds_a_record_and_leaves_the_grades_alone(tmp_path):
    file = write(tmp_path / "t.json", parent("root", leaf("aa1", score=1), leaf("ab2", score=0)))
    as_judged = file.read_bytes()
    assert run("overrule", file, "ab", "pass", "--note", "See line 4.")[0]["score"] == 1
    assert "See line 4." in grades.load_grades(file).leaves()[1].explanation
    assert run("overrule", file, "ab2", "fail")[0]["score"] == 0.5
    assert [record.passed for record in grades.overrulings(file)] == [True, False]
    assert file.read_bytes() == as_judged
    for name in ("a", "root"):
        assert isinstance(run("overrule", file, name, "pass")[1], BadInput)


def flat(scores):
    leaves = [leaf(str(n), score=s or 0, valid_score=s is not None) for n, s in enumerate(scores)]
    return parent("root", *leaves)


def test_agreement_matches_scikit_learn(tmp_path):
    judged, people = [1, 1, 1, 0, 0, 1, 0, 1], [1, 0, 1, 1, 0, 0, 0, 1]
    files = write(tmp_path / "a", flat([*judged, None])), write(tmp_path / "b", flat([*people, 1]))
    printed, _ = run("measure", *files)
    assert (printed["leaves"], printed["ungraded"]) == (8, 1)
    assert [printed[name] for name in ("precision", "recall", "f1", "macro_f1")] == pytest.approx(
        [
            precision_score(people, judged),
            recall_score(people, judged),
            f1_score(people, judged),
            f1_score(people, judged, average="macro"),
        ]
    )
    with pytest.raises(BadInput, match="share no leaf"):
        agreement([(Node(**flat([1])), Node(**RUBRIC))])


def nested(depth):
    return leaf("leaf") if not depth else parent(str(depth), nested(depth - 1))


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (parent("root", leaf("a", -1)), "weight"),
        (parent("root", leaf("a", float("nan"))), "weight"),
        (parent("root", leaf("a", score=0.5)), "0 or 1"),
        (parent("root", leaf("a", category=None)), "no task_category"),
        (parent("root", leaf("a"), leaf("a")), "2 times"),
        (nested(60), "levels deep"),
        ([], "valid dictionary"),
        (RUBRIC, "holds no grades"),
    ],
)
def test_a_bad_tree_is_refused(tmp_path, tree, message):
    with pytest.raises(BadInput, match=message):
        grades.load_grades(write(tmp_path / "t.json", tree))


@given(st.integers(0, 400), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, at, junk):
    data = json.dumps(RUBRIC).encode()
    file = tmp_path_factory.mktemp("rubric") / "r.json"
    file.write_bytes(data[:at] + junk + data[at + 2 :])
    try:
        assert 0 <= total(load_rubric(file)).high <= 1
    except BadInput as error:
        assert str(file) in str(error)
