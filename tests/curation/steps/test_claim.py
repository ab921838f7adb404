import pytest

from curation.steps import claim, source
from tasks.errors import BadInput
from tests.rigs.pdfs import columns, write_pdf
from tests.rigs.repos import README, quiet, write_files


@pytest.fixture
def draft(home, tmp_path):
    return source.start(home, str(write_files(tmp_path / "leaves", {"README.md": README})), quiet)


@pytest.mark.parametrize(
    ("metric", "value", "expected"),
    [
        ("Top-1 Acc", 85.3, ("accuracy", "max", 0.853)),
        ("accuracy (%)", 0.853, ("accuracy", "max", 0.853)),
        ("test error", 4.2, ("error", "min", 0.042)),
        ("error (%)", 0.8, ("error", "min", 0.008)),
        ("RMSE", 4.82, ("rmse", "min", 4.82)),
        ("BLEU", 27.4, ("BLEU", "max", 27.4)),
    ],
)
def test_rates_become_fractions_and_other_figures_stay(draft, metric, value, expected):
    claim.confirm(draft, None, metric=metric, value=value)
    fields = draft.config()["metric"]
    assert (fields["name"], fields["direction"], fields["published"]) == expected
    assert (draft.folder / "score.py").exists() == ("scorer" in fields) == (metric == "BLEU")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"metric": "Zing", "value": 3}, "Is a higher Zing better"),
        ({"metric": "rmse", "value": 3, "direction": "max"}, "direction of rmse is min"),
        ({"metric": "accuracy", "value": 853}, "cannot be 853"),
        ({"metric": "rmse", "value": float("nan")}, "must be a number"),
        ({"metric": "rmse", "value": 1, "tolerance": -1}, "tolerance"),
        ({"value": 3}, "give both"),
    ],
)
def test_nothing_is_assumed(draft, fields, message):
    with pytest.raises(BadInput, match=message):
        claim.confirm(draft, None, **fields)
    assert "metric" not in draft.config()


def test_a_readme_that_disagrees_with_the_paper_is_pointed_out(draft, tmp_path):
    rows = columns(["Method", "Accuracy"], ["Ours", "83.1"], ["Old", "61.5"])
    readme = "Accuracy on Tides\n\n| Method | Accuracy |\n|--|--|\n| Ours | 80.0 |\n"
    write_files(draft.repo, {"README.md": readme})
    source.add(
        draft, str(write_pdf(tmp_path / "p.pdf", ["Table 1: Results on Tides.", *rows])), quiet
    )
    claim.confirm(draft, next(offer for offer in claim.offers(draft) if offer.value == 83.1))
    assert "The README says 80 instead." in draft.step("claim").details["notes"]


def test_the_instructions_follow_the_claim_until_they_are_edited(draft):
    claim.confirm(draft, claim.choose(draft, 1))
    claim.confirm(draft, None, metric="rmse", value=2)
    assert "rmse on hidden test data is as low" in (draft.folder / "task.md").read_text()
    (draft.folder / "task.md").write_text("Mine")
    claim.confirm(draft, claim.choose(draft, 1))
    assert (draft.folder / "task.md").read_text() == "Mine"
