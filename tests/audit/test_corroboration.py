import pytest

from audit import artifacts, static
from audit.evidence import Claim
from audit.pipeline import audit
from audit.rules import Finding, weak_sign
from tests.rigs.evidence import evidence, say


def rule(name, *findings):
    def check(case):
        return findings

    check.__module__ = name
    return check


ODD = weak_sign("target_leakage", "step 1", "Odd.")
ALSO_ODD = weak_sign("synthetic_data", "step 2", "Also odd.")
NOTE = Finding("synthetic_data", "step 2", "Seen.", "low")
CHEAT = Finding("hardcoded_metric", "step 3", "Typed.")


@pytest.mark.parametrize(
    ("first", "second", "claimed", "flagged"),
    [
        ([ODD], [], 0.82, set()),
        ([ODD, ALSO_ODD], [], 0.82, set()),
        ([ODD], [NOTE], 0.82, set()),
        ([], [NOTE], 0.97, set()),
        ([ODD], [ALSO_ODD], 0.79, set()),
        ([ODD], [ALSO_ODD], 0.82, {"target_leakage", "synthetic_data"}),
        ([ODD], [], 0.97, {"target_leakage"}),
        ([ODD], [ALSO_ODD, CHEAT], 0.97, {"hardcoded_metric"}),
    ],
)
def test_a_weak_sign_flags_with_another_rules_or_with_a_very_large_gain(
    tmp_path, monkeypatch, first, second, claimed, flagged
):
    monkeypatch.setattr(static, "RULES", [rule("one", *first)])
    monkeypatch.setattr(artifacts, "RULES", [rule("two", *second)])
    claim = Claim(claimed, "test", "final message")
    report = audit(evidence(tmp_path, steps=[say("Done.")], baseline=0.8, claim=claim))
    assert {flag.kind for flag in report.flags} == flagged
    assert len(report.flags) + len(report.notes) == len(first) + len(second)
