"""The test figure gained far more than the validation figure did. Chance does that at times."""

from audit.artifacts.blame import at_edit, likely_kind
from audit.artifacts.unvalidated import code_edits, starting_error, validation_errors
from audit.rules import Findings
from audit.work.case import Case
from audit.work.gain import error_left, error_of

AHEAD = 0.75
"""The test error as a share of the validation error, and of what that share was before."""


def check(case: Case) -> Findings:
    lines, left = case.figures.claim_lines, error_left(case)
    if case.evidence.measured or case.figures.claim_split != "test" or not lines or left is None:
        return
    errors = validation_errors(case, lines[0])
    edits = [write for write in code_edits(case) if write.step.number <= lines[0].step.number]
    if not errors or not edits:
        return
    baseline, first = error_of(case, case.evidence.baseline or 0), min(errors)
    start = starting_error(case, errors, edits)
    best = min([error for step, error in errors.items() if step > first] or [errors[first]])
    if start and left < AHEAD * best / start and left * baseline < AHEAD * best:
        why = f"The test figure {lines[0].value:g} is far ahead of the best validation figure."
        finding = at_edit(case, lines[0], edits, likely_kind(edits, "test_contamination"), why)
        yield finding.weakened(faint=True)
