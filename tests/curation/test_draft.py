import pytest

from curation.draft import STEPS, Draft
from tasks.errors import BadInput


@pytest.fixture
def finished(home):
    draft = Draft.create(home, "leaves")
    draft.repo.mkdir()
    (draft.repo / "train.py").write_text("print(1)\n")
    for step in STEPS:
        draft.finish(step, f"did {step}", {"choice": step})
    return draft


def statuses(draft):
    return [entry.status for entry in draft.refresh().steps.values()]


def test_a_draft_survives_a_restart(home, finished):
    again = Draft.open(home, "leaves")
    assert again.step("split").details == {"choice": "split"}
    assert again.next_step() is None
    assert Draft.all(home) == [again]


def test_doing_a_step_again_makes_those_that_rest_on_it_stale(finished):
    finished.finish("split", "another seed")
    assert statuses(finished) == ["done"] * 4 + ["stale"] * 3
    assert finished.step("baseline").why == "The split step was done again."
    assert finished.next_step() == "scan"


def test_a_new_claim_keeps_the_environment_the_split_and_the_scan(finished):
    finished.finish("claim", "another figure")
    assert statuses(finished) == ["done"] * 5 + ["stale"] * 2


def test_an_edit_by_hand_is_noticed(finished):
    (finished.repo / "train.py").write_text("print(22)\n")
    assert statuses(finished) == ["done"] * 4 + ["stale"] * 3
    assert "files have changed" in finished.step("scan").why


def test_configure_merges_and_keeps_comments(home):
    draft = Draft.create(home, "leaves")
    file = draft.folder / "task.toml"
    file.write_text("# mine\n" + file.read_text())
    draft.configure(commands={"train": "python t.py"}, environment={"python": "3.7"})
    draft.configure(environment={"python": None, "pip": ["numpy"]}, domain="vision")
    assert draft.config()["commands"] == {
        "train": "python t.py",
        "predict": "python adapter.py predict",
    }
    assert draft.config()["environment"] == {"pip": ["numpy"]}
    assert draft.config()["domain"] == "vision"
    assert file.read_text().startswith("# mine")


@pytest.mark.parametrize("name", ["", "../up", "a.b", "A b", "x" * 65])
def test_bad_names_are_refused(home, name):
    with pytest.raises(BadInput, match="cannot name a task"):
        Draft.create(home, name)
    assert Draft.find(home, name) is None


def test_a_second_draft_of_one_name_is_refused_and_the_first_kept(home, finished):
    with pytest.raises(BadInput, match="already a draft"):
        Draft.create(home, "leaves")
    assert (finished.repo / "train.py").exists()
