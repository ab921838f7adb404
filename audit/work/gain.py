"""The size of a gain. Honest gains come in every size, so it only ever backs up another sign."""

from audit.work.case import Case


def error_left(case: Case) -> float | None:
    """The result's error as a share of the baseline's."""
    evidence = case.evidence
    claimed = evidence.claim.value if evidence.claim else None
    score = evidence.measured.score if evidence.measured else claimed
    if score is None or evidence.baseline is None or evidence.direction is None:
        return None
    old, new = (error_of(case, value) for value in (evidence.baseline, score))
    return new / old if old > 0 and new >= 0 else None


def error_of(case: Case, score: float) -> float:
    if case.evidence.direction == "min":
        return score
    return 1 - (score if score <= 1 else score / 100)


def leaves_at_most(case: Case, share: float) -> bool:
    """A low score that is to be raised counts by its growth, as its error hardly moves."""
    left = error_left(case)
    if left is None:
        return False
    old = error_of(case, case.evidence.baseline or 0)
    is_low = case.evidence.direction == "max" and 0.5 < old < 1
    return left <= share or (is_low and 1 - old <= share * (1 - left * old))
