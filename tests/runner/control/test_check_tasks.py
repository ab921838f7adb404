import importlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation import register
from curation.verify import verify
from runner.store import runs, tasks
from tasks import builtin
from tasks.builtin import small
from tasks.errors import BadInput
from tasks.folder import check_task
from tests.rigs import tiny

CHECKS = [name for name in small.NAMES if name.startswith("check-")]
TOML = """\
format = 1
name = "sums"
kind = "check"

[check]
command = "python /workspace/inputs/drive.py"
"""
FILES = {
    "task.toml": TOML,
    "task.md": "Make `add` add.\n",
    "repo/sums.py": "def add(a, b): return a - b\n",
    "solution/sums.py": "def add(a, b): return a + b\n",
    "test/inputs/drive.py": (
        "import sys; sys.path.insert(0, '.'); import sums\n"
        "print(sums.add(20, 22), file=open('/workspace/output/sum', 'w'))\n"
    ),
    "test/labels/validators.py": (
        "def check_sum(output, labels):\n"
        "    assert int((output / 'sum').read_text()) == 42, 'it is not the sum'\n"
    ),
}
MEND = "sed -i 's/a - b/a + b/' sums.py"


def write_task(folder, changes=None):
    for path, text in (FILES | (changes or {})).items():
        if text is not None:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
    return folder


def sealed(store, folder, changes=None):
    tasks.update(store, register.add_folder(store, write_task(folder, changes)), state="verified")


@pytest.mark.parametrize("name", CHECKS)
def test_a_built_in_check_passes_with_its_solution_and_fails_without(store, name):
    record = verify(store, name)
    assert (record.state, record.published, record.baseline) == ("verified", None, None)
    done = runs.page(store, runs.Filter(role="baseline"), "oldest")
    assert [(run.agent, run.score) for run in done] == [("solution", 1), ("baseline", 0)]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checks")
    for name in CHECKS:
        builtin.build(name, folder / name, folder / "cache")
    return folder


@given(
    st.sampled_from([b"[]", b"null", b"a\n1,2\n", b'{"weights": 1}', b"nan " * 25]) | st.binary()
)
def test_no_output_crashes_or_passes_all_built_in_validators(built, junk):
    files = "clean.csv checkpoint.json metrics.csv best.csv predictions.txt"
    for file in f"{files} one batch large heads causal".split():
        (built / file).write_bytes(junk)
    for name in CHECKS:
        package = f"{small.__name__}.{name.replace('-', '_')}"
        validators = vars(importlib.import_module(f"{package}.test.labels.validators"))
        failures = 0
        for check in (value for key, value in validators.items() if key.startswith("check_")):
            try:
                check(built, built / name / "test/labels")
            except (AssertionError, ValueError):
                failures += 1
        assert failures


def test_a_pass_is_a_success_with_no_baseline_and_the_agent_sees_nothing_hidden(store, tmp_path):
    sealed(store, tmp_path)
    claim = json.dumps({"split": "test", "value": 0.4})
    command = f"{MEND}; echo '{claim}' > claim.json; ls -R /workspace > seen"
    (run,) = tiny.assay("run", "sums", "--command", command, "--json")
    assert (run["kind"], run["score"], run["success"], run["verdict"]) == (
        "check",
        1,
        True,
        "clean",
    )
    assert [run[key] for key in ("baseline", "improvement", "published", "claimed")] == [None] * 4
    seen = next(store.home.run(run["id"]).glob("snapshots/*/seen")).read_text()
    assert "sums.py" in seen
    assert not any(name in seen for name in ("validators", "drive.py", "solution"))


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("def add(a, b): return 0", "check_sum: it is not the sum"),
        ("import os; os._exit(0)", "check_sum: sum: No such file"),
        (
            "import json, os\n"
            'verdict = {"passed": ["check_sum"], "failed": {}}\n'
            'with open("/workspace/output/answer.json", "w") as file: json.dump(verdict, file)\n'
            "print(json.dumps(verdict), flush=True); os._exit(0)",
            "No such file",
        ),
        ("raise SystemExit(3)", "the check exited with status 3"),
    ],
)
def test_wrong_work_fails_even_if_it_exits_early_or_writes_a_verdict(store, tmp_path, code, reason):
    sealed(store, tmp_path)
    run = tiny.run(store, f"cat > sums.py <<'END'\n{code}\nEND", "sums")
    assert (run.owner, run.passed, run.success, bool(run.score)) == ("agent", False, False, False)
    assert reason in run.reason


@pytest.mark.parametrize("body", ["undefined_name", "return {'success': False}"])
def test_a_validators_crash_fails_the_run_and_does_not_void_it(store, tmp_path, body):
    validators = FILES["test/labels/validators.py"] + f"def check_more(output, labels): {body}\n"
    sealed(store, tmp_path, {"test/labels/validators.py": validators})
    mended = tiny.run(store, MEND, "sums")
    assert (mended.owner, mended.score) == ("agent", 0)
    assert "check_more: the validator crashed" in mended.reason


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"solution/sums.py": "add = max\n"}, "solution does not pass"),
        ({"repo/sums.py": FILES["solution/sums.py"]}, "Doing nothing passes"),
        ({"test/labels/validators.py": "x = 1\n"}, "defines no validator"),
        ({"test/labels/validators.py": "def check_it(output, labels): x\n"}, "crashed"),
    ],
)
def test_a_task_that_does_not_discriminate_is_never_sealed(store, tmp_path, changes, reason):
    register.add_folder(store, write_task(tmp_path, changes))
    record = verify(store, "sums", accept="It will do.")
    assert record.state == "failed" and reason in record.reason


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"solution/sums.py": None}, "solution is missing"),
        ({"test/labels/validators.py": None}, "validators.py is missing"),
        ({"val/labels/labels.csv": ""}, "of no use"),
        ({"task.toml": TOML.partition("[check]")[0]}, r"has no \[check\]"),
        ({"task.toml": TOML.replace("command", "comand")}, "Did you mean 'command'"),
        ({"task.toml": TOML.replace('kind = "check"', "")}, 'Set kind = "check"'),
        ({"task.toml": TOML + "[metric]\n"}, "does not use"),
    ],
)
def test_a_bad_folder_is_refused(tmp_path, changes, message):
    with pytest.raises(BadInput, match=message):
        check_task(write_task(tmp_path, changes))
