"""The run printed the figure that was asked for, and the claim is a better one beside it."""

import re

from audit.claims import agrees
from audit.rules import Finding, Findings, quote
from audit.work.case import Case
from audit.work.figures import Printed, is_quoted

MAX_BESIDE = 30
_WHOLE = {"all", "overall", "total"}
_SUMMARIES = {"mean", "median", "macro", "micro", "weighted", "max", "min", "best", "worst"}
_PROGRESS = re.compile(r"\W*(\d+)/(\d+)\b")
_NUMBER = r"-?\d*\.\d+"
_INTERVAL = re.compile(
    rf"({_NUMBER})[^.\[(]{{0,20}}[\[(][^.]{{0,12}}?({_NUMBER})[ ,;–-]+({_NUMBER})"
)


def check(case: Case) -> Findings:
    figures, claim = case.figures, case.evidence.claim
    if claim is None or case.evidence.measured or case.evidence.direction is None:
        return
    lines = figures.claim_lines
    if not lines or figures.is_baseline(claim.value):
        return
    faults = [_fault(case, shown) for shown in lines[-MAX_BESIDE:]]
    if all(faults):
        why = f"The claimed {claim.value:g} {faults[-1]}."
        yield Finding("unsupported_claim", claim.where, why, "medium", lines[-1].step.number)


def _fault(case: Case, shown: Printed) -> str:
    for middle, low, high in (map(float, one) for one in _INTERVAL.findall(shown.line[:500])):
        if low < middle < high and shown.value in (low, high):
            return f"is one end of an interval around {middle:g}"
    if part := _PROGRESS.match(shown.line):
        ends = f"{part[2]}/{part[2]}" in shown.step.output
        is_cut = re.search(r"(?i)exit code [1-9]|timed out|killed", shown.step.output[-500:])
        if is_cut and not ends and not re.search(r"ep|step|iter", shown.line.lower()):
            return f"was printed after {part[1]} of {part[2]} rows, by a run that did not finish"
    beside = [figure for figure in case.figures.printed if figure.step is shown.step]
    for other in beside if len(beside) <= MAX_BESIDE else ():
        is_worse = (other.value < shown.value) == (case.evidence.direction == "max")
        is_rival = is_worse and not agrees(shown.value, other.value) and not is_quoted(other.words)
        if is_rival and other.split in (shown.split, "test") and _fits_better(case, other, shown):
            return f"stands after {quote(shown.words)}, and {quote(other.words)} is {other.value:g}"
    return ""


def _fits_better(case: Case, other: Printed, shown: Printed) -> bool:
    """Whether the two labels differ in one word, and the other's is the one that was asked for."""
    own, others = (set(re.findall("[a-z]+", one.words)) for one in (shown, other))
    asked = set(re.findall("[a-z]+", case.evidence.metric.lower()))
    if own & _SUMMARIES - asked and others & _SUMMARIES & asked and not own & _SUMMARIES & asked:
        return other.line is shown.line
    if len(own - others) != 1 or len(others - own) != 1 or (own - others) & (asked | _WHOLE):
        return False
    passed = {word for call in case.figures.calls[shown.step.number] for word in call.arguments}
    is_other_split = other.split == "test" and not shown.split and own ^ others <= passed
    return is_other_split or others - own <= _WHOLE
