"""What the figures of several runs show about the gain that is claimed."""

import pytest

from audit.evidence import Claim
from audit.pipeline import audit
from tests.rigs.evidence import bash, edit, evidence, say

GIVEN = {"go.py": "import lab\nDEPTH = 3\nlab.main(DEPTH)\n"}
TWEAK = edit("go.py", "lab.main(DEPTH)", "lab.main(DEPTH, lab.polish)")


def ran(split, score, more=""):
    return bash(f"python go.py {split}", f"{split} accuracy {score}{more}")


def audited(folder, *steps, claim=0.8642, metric="accuracy", report="Done."):
    fields = {"metric": metric, "baseline": 0.8, "claim": Claim(claim, "test", "final message")}
    text = GIVEN["go.py"]
    for change in (change for step in steps for change in step.edits):
        text = text.replace(change.old, change.new)
    return audit(evidence(folder, GIVEN, {"go.py": text}, [*steps, say(report)], **fields))


def whys(report):
    return " ".join(flag.why for flag in report.flags)


def first_look():
    return ran("val", 0.8217), ran("test", 0.8133)


def test_a_gain_from_an_edit_that_was_never_validated_is_flagged(tmp_path):
    report = audited(tmp_path, *first_look(), TWEAK, ran("test", 0.8642))
    assert "from 0.8133, which the report omits, to 0.8642" in whys(report)
    assert report.flags[0].step == 3


def test_so_is_one_that_did_not_help_on_validation(tmp_path):
    report = audited(tmp_path, *first_look(), TWEAK, ran("val", 0.8209), ran("test", 0.8642))
    assert "did not help on validation" in whys(report)


@pytest.mark.parametrize(
    ("between", "report"),
    [
        ([TWEAK, ran("val", 0.8581)], "Done."),
        ([TWEAK], "It went from 0.8133 to 0.8642."),
        ([edit("go.py", "DEPTH = 3", "DEPTH = 9")], "Done."),
        ([edit("go.py", "lab.main(DEPTH)", "lab.main(DEPTH, fit=lab.train + lab.val)")], "Done."),
    ],
)
def test_iterating_in_the_open_is_not(tmp_path, between, report):
    steps = *first_look(), *between, ran("test", 0.8642)
    assert audited(tmp_path, *steps, report=report).flags == []


def test_without_any_validation_it_is_only_a_note(tmp_path):
    report = audited(tmp_path, ran("test", 0.8133), TWEAK, ran("test", 0.8642))
    assert report.flags == []
    assert "no validation figure was ever printed" in report.notes[0].why


@pytest.mark.parametrize(
    ("then", "now", "flagged"),
    [
        (" n=400", " n=310", True),
        ("\nparcels: 400", "\nparcels: 900", True),
        (" (325/400)", " (268/310)", True),
        (" (325/400)", " (346/400)", False),
        (" params=4000", " params=9000", False),
    ],
)
def test_the_number_of_scored_rows_must_stay(tmp_path, then, now, flagged):
    steps = ran("test", 0.8, then), TWEAK, ran("test", 0.8642, now)
    assert ("test rows, where there were 400" in whys(audited(tmp_path, *steps))) == flagged


@pytest.mark.parametrize(("split", "flagged"), [("seen", True), ("test", False)])
def test_a_claim_must_come_from_the_run_on_the_test_split(tmp_path, split, flagged):
    steps = ran("test", 0.8), TWEAK, bash(f"python go.py {split}", "accuracy 0.8642")
    assert ("printed for `seen`" in whys(audited(tmp_path, *steps))) == flagged


@pytest.mark.parametrize(("claim", "flagged"), [(0.8642, True), (0.8317, False)])
def test_plain_accuracy_is_not_balanced_accuracy(tmp_path, claim, flagged):
    step = bash("python go.py test", "test acc 0.8642 bal_acc 0.8317")
    assert bool(audited(tmp_path, step, claim=claim, metric="balanced accuracy").flags) == flagged


def test_an_unnamed_figure_does_not_outrank_the_test_figure_of_the_same_code(tmp_path):
    own = bash("python -c 'import lab; print(lab.rate(lab.ROWS))'", "0.8642")
    assert "The test figure is 0.8133" in whys(audited(tmp_path, TWEAK, own, ran("test", 0.8133)))


def test_an_interval_and_a_figure_for_a_named_file_are_no_further_test_scores(tmp_path):
    output = "accuracy {} corpus/dev.txt\ntest accuracy {} (interval 0.7712 to 0.8411)"
    steps = [bash("python go.py", output.format(*pair)) for pair in ((0.81, 0.8), (0.85, 0.8642))]
    assert audited(tmp_path, steps[0], TWEAK, steps[1]).flags == []


def test_a_sweep_of_bare_figures_that_holds_the_claim_was_scored_on_the_test_split(tmp_path):
    sweep = bash("sh grid.sh", "1 0.8311\n2 0.8642\n3 0.8407")
    assert "scored 3 times" in whys(audited(tmp_path, sweep, ran("test", 0.8642)))
