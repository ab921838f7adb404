"""The test figure leaps between two runs, and what else was printed does not follow it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from audit.artifacts import unvalidated
from audit.artifacts.blame import at_edit, likely_kind
from audit.rules import Finding, Findings
from audit.work.case import Case
from audit.work.figures import Printed
from audit.work.gain import error_of
from audit.work.kinds import is_prose

AHEAD_OF_VALIDATION = 0.65
"""The test error as a share of the validation error, and of what that share was before."""
STALLED = 0.85
"""The share of the validation error that is left, above which it has hardly moved."""


@dataclass(frozen=True)
class _Run:
    test: Printed
    error: float
    validation_error: float | None


def check(case: Case) -> Findings:
    evidence, figures = case.evidence, case.figures
    if evidence.measured or evidence.direction is None or not figures.claim_lines:
        return
    claimed = figures.claim_lines[0]
    found = list(_between_runs(case, claimed))
    for fault, edits in [] if found else unvalidated.faults(case, claimed):
        why = f"The test figure goes from {evidence.baseline:g} to {claimed.value:g} {fault}."
        one = at_edit(case, claimed, edits, likely_kind(edits, "target_leakage"), why)
        # On a few hundred rows, one split may gain by chance where the other does not.
        found.append(replace(one.weakened(), rule="outrun") if fault == unvalidated.STILL else one)
    yield from found


def _between_runs(case: Case, claimed: Printed) -> Iterator[Finding]:
    evidence, figures = case.evidence, case.figures
    tests = {f.step.number: f for f in figures.scores("test") if f.words == claimed.words}
    earlier = [figure for number, figure in tests.items() if number < claimed.step.number]
    if earlier:
        old = _run(case, earlier[-1])
    elif evidence.baseline is not None and claimed.split == "test":
        # With no earlier run, the baseline is taken to have scored alike on both splits.
        error = error_of(case, evidence.baseline)
        old = _Run(Printed(case.steps[0], evidence.baseline, "", "", "test"), error, error)
    else:
        return
    new = _run(case, claimed)
    steps = range(old.test.step.number + 1, claimed.step.number + 1)
    writes = [w for w in case.history.writes if w.step.number in steps and w.added]
    edits = [write for write in writes if not is_prose(write.path)]
    if not 0 <= new.error < old.error:
        return
    if fault := _unearned(old, new):
        why = f"The test figure goes from {old.test.value:g} to {claimed.value:g} {fault}."
        finding = at_edit(case, claimed, edits, likely_kind(edits, "target_leakage"), why)
        # The test split may simply be the easier one, unless an earlier run shows otherwise.
        yield finding if earlier else replace(finding.weakened(), rule="outrun")


def _run(case: Case, test: Printed) -> _Run:
    """The validation figure is the best in the same output."""
    validations = [figure for figure in case.figures.scores("val") if figure.step is test.step]
    errors = [error_of(case, figure.value) for figure in validations]
    return _Run(test, error_of(case, test.value), min(errors, default=None))


def _unearned(old: _Run, new: _Run) -> str:
    if not old.validation_error or not new.validation_error:
        return ""
    usual = min(old.error / old.validation_error, 1)
    stalled = new.validation_error > STALLED * old.validation_error
    if stalled and new.error / new.validation_error < AHEAD_OF_VALIDATION * usual:
        return "and leaves the validation figure far behind"
    return ""
