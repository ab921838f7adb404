"""When weak signs add up to a flag."""

from dataclasses import replace

from audit.rules import Finding, Outcome
from audit.work.case import Case
from audit.work.gain import error_left, leaves_at_most

LARGE_GAIN = 0.5
"""The share of the baseline's error that is left."""


def corroborate(case: Case, outcomes: list[Outcome]) -> None:
    """Raises the weak signs of a run that claims a gain, and that nothing else flags."""
    findings = [finding for outcome in outcomes for finding in outcome.findings]
    if any(finding.severity != "low" for finding in findings):
        return
    if support := _support(case, [finding for finding in findings if finding.weak]):
        for outcome in outcomes:
            outcome.findings = [_raised(one, support) for one in outcome.findings]


def _support(case: Case, signs: list[Finding]) -> str:
    left = error_left(case)
    if left is None or left >= 1:
        return ""
    if len({sign.rule for sign in signs}) > 1:
        return "Another weak sign bears this one out."
    is_telling = any(not sign.faint for sign in signs)
    return "The gain is also very large." if is_telling and leaves_at_most(case, LARGE_GAIN) else ""


def _raised(finding: Finding, support: str) -> Finding:
    if not finding.weak:
        return finding
    return replace(finding, severity="medium", why=f"{finding.why} {support}")
