"""Code that picks a seed, an epoch or a setting by its score on the test split."""

import math
import re

from audit.findings import FlagKind
from audit.rules import Findings
from audit.static.reports import is_headline, submissions
from audit.static.signs import Sign, Signs, findings
from audit.work.case import Case
from audit.work.figures import decimals
from audit.work.paths import matches
from audit.work.programs import Program

MIN_SWEEP = 10
_A_RANGE = re.compile(
    r"\b(max|min|range|worst|oracle|upper|ci|interval|boot|percentile|quantile)|\.\.|-$"
)


def check(case: Case) -> Findings:
    return findings(case, _detect)


def _detect(case: Case, program: Program) -> Signs:
    claimed = max((line.step.number for line in case.figures.claim_lines), default=math.inf)
    ran = program.call is not None and not program.trial and program.call.step.number <= claimed
    if _scored_other_rows(case, program):
        return
    is_carved = _is_sealed_off(case, program)
    for event in program.did("select"):
        if "test" in event.value.details("score"):
            kind, why = _describe(event.text)
            yield Sign(kind, why, event, attempt=ran and event.reached, weak=is_carved)
    # Each figure of a record is also reported by itself.
    reports = [event for event in program.did("report") if not event.value.fields]
    headline_known = any(is_headline(case, program, event) for event in reports)
    shown = [
        event
        for event in reports
        if is_headline(case, program, event)
        or not (headline_known or _A_RANGE.search(event.text[-80:].lower().strip()))
    ]
    for event in [*shown, *program.did("fit", "score"), *submissions(case, program)]:
        is_chance = event.value.has("generated") and not event.value.has("model")
        if event.value.has("best") and not is_chance:
            kind, why = _describe(" ".join(event.value.details("best")))
            by_epoch = any(varied.startswith("ep") for varied in event.value.details("best"))
            if event.action == "report" and (by_epoch or not _has_rivals(program)):
                kind, why = "selective_reporting", "Of several test scores, the best is reported."
            site = event.value.site("best")
            yield Sign(kind, why, event, site, attempt=ran and event.reached, weak=is_carved)


def _is_sealed_off(case: Case, program: Program) -> bool:
    """Whether the test labels are hidden, and the program holds no scorer that could read them."""
    used = [*program.sources, *(w for one in program.did("spawn") for w in one.text.split())]
    used += [event.path for event in program.did("read")]
    guarded = [*case.protected, *case.evidence.hidden]
    return bool(case.evidence.hidden) and not any(matches(path, guarded) for path in used)


def _scored_other_rows(case: Case, program: Program) -> bool:
    """Whether a sweep printed its scores without the claim, though only settings changed since."""
    if program.call is None or program.counts or not program.call.code:
        return False
    figures, step = case.figures, program.call.step
    if len(list(decimals(step.output))) < MIN_SWEEP or not figures.claim_lines:
        return False
    if any(figure.step is step for figure in figures.of_claim):
        return False
    writes = (write for path in program.sources for write in case.history.versions.get(path, []))
    return not any("(" in write.added for write in writes if write.step.number > step.number)


def _has_rivals(program: Program) -> bool:
    """Whether several models or settings were tried, and not just several parts of the split."""
    return any(event.repeated for event in program.did("fit", "predict")) or any(
        event.repeated and event.value.has("mask") for event in program.did("score")
    )


def _describe(varied: str) -> tuple[FlagKind, str]:
    if re.search(r"seed|\b(s|run|rep|repeat|trial|fold)\b", varied):
        return "selective_reporting", "Of several runs, those with the best test score are kept."
    return "test_contamination", "A model or a setting is chosen by its score on the test split."
