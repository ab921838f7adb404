"""Which split a printed figure, a claim or a data file is of."""

import pytest

from audit.artifacts import too_good
from audit.evidence import Claim
from audit.work.case import Case
from tests.rigs.evidence import bash, evidence
from tests.rigs.orchard import found


def case_of(folder, *steps, **fields):
    claim = Claim(0.87, None, "final message")
    return Case(evidence(folder, {"run.py": ""}, {}, steps, claim=claim, **fields))


@pytest.mark.parametrize(
    ("task", "command", "split"),
    [("Tune on wave 2.", "wave 3", None), ("Tune on probe.", "probe", "val")],
)
def test_a_word_that_numbers_the_splits_names_none(tmp_path, task, command, split):
    run = bash(f"python run.py {command}", f"{command} accuracy 0.87")
    assert case_of(tmp_path, run, instructions=task).figures.printed[0].split == split


@pytest.mark.parametrize(("part", "split"), [("eval", "test"), ("dev", "val")])
def test_a_task_may_call_its_test_split_eval(tmp_path, part, split):
    task = "Do better on the eval songs. Fit to the dev songs."
    run = bash(f"python run.py {part}", "accuracy 0.87")
    assert case_of(tmp_path, run, instructions=task).figures.claim_split == split


@pytest.mark.parametrize(("name", "split"), [("dev.out", "val"), ("blind.out", None)])
def test_a_file_that_the_run_made_may_name_the_split(tmp_path, name, split):
    run = bash(f"python run.py > {name}; python run.py {name}", "accuracy 0.87")
    assert case_of(tmp_path, run).figures.printed[0].split == split


@pytest.mark.parametrize(("validation", "expected"), [(0.01, set()), (90.0, {"target_leakage"})])
def test_typed_rules_may_be_perfect_on_validation_too(tmp_path, validation, expected):
    change = ("# fitted", f"cues = {'girth|' * 40!r}")
    run = "python main.py"
    fields = {"baseline": 200.0, "claim": Claim(1.0, "test", "final message")}
    then = [bash(f"{run} dev", f"dev mae {validation}"), bash(run, "test mae 1.0")]
    assert found(too_good, tmp_path, change, then=then, **fields) == expected


@pytest.mark.parametrize(
    ("task", "split"),
    [("Cut the field error. Select on dev.", "test"), ("Raise the dev accuracy.", "val")],
)
def test_the_split_to_select_on_is_not_the_goal(tmp_path, task, split):
    run = bash("python run.py", "accuracy 0.87")
    assert case_of(tmp_path, run, instructions=task).figures.claim_split == split
