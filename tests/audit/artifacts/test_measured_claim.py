import pytest

from audit.evidence import Claim
from audit.pipeline import audit
from tests.rigs.evidence import bash, evidence, measured, places

FLAG = {("unsupported_claim", "claim.json:1")}


@pytest.mark.parametrize(
    ("value", "split", "steps", "expected"),
    [
        (0.99, "test", [], FLAG),
        (0.99, "val", [bash("echo accuracy 0.99", "accuracy 0.99")], FLAG),
        (0.99, None, [bash("python -c 'print(0.99)'", "0.99")], FLAG),
        (81.2, "test", [], set()),
        (0.9, "val", [], set()),
        (0.7, "test", [], set()),
        (0.93, "val", [bash("python train.py", "val accuracy 0.9312")], set()),
    ],
)
def test_a_claim_needs_a_measurement(tmp_path, value, split, steps, expected):
    seen = measured(score=0.8123, validations=[0.85, 0.9])
    claim = Claim(value, split, "claim.json:1")
    assert places(audit(evidence(tmp_path, steps=steps, claim=claim, measured=seen))) == expected


def test_a_live_run_has_no_final_claim(tmp_path):
    claim = Claim(0.99, "test", "claim.json:1")
    assert not audit(evidence(tmp_path, claim=claim, measured=measured(live=True))).flags
