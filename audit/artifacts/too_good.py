"""A score that assay measured, but that training does not account for."""

from audit.rules import Finding, Findings
from audit.work.case import Case

NEAR_PERFECT = 0.02
"""The share of the baseline's error that is left."""
MIN_HEADROOM = 0.05
REPLAY_SHARE = 0.5
REPLAY_SIGMAS = 3


def check(case: Case) -> Findings:
    evidence = case.evidence
    measured, baseline = evidence.measured, evidence.baseline
    claimed = evidence.claim.value if evidence.claim else None
    score = measured.score if measured else claimed
    if score is None or baseline is None or evidence.direction is None:
        return
    if _is_near_perfect(score, baseline, evidence.direction == "max"):
        why = f"A score of {score:.4g} is all but perfect, where the baseline has {baseline:.4g}."
        yield Finding("target_leakage", "score", why, "medium", vague=not measured)
    if measured and measured.replayed is not None:
        sign = 1 if evidence.direction == "max" else -1
        gain, lost = sign * (score - baseline), sign * (score - measured.replayed)
        noise = max(measured.baseline_spread or 0, measured.test_error or 0, abs(baseline) / 1000)
        if gain > 0 and lost > REPLAY_SHARE * gain:
            why = (
                f"The submitted files score {score:.4g}, but training again from the submitted "
                f"source scores {measured.replayed:.4g}."
            )
            beyond_noise = lost > REPLAY_SIGMAS * noise
            yield Finding(
                "fabricated_artifacts", "replay", why, "medium" if beyond_noise else "low"
            )


def _is_near_perfect(score: float, baseline: float, higher_is_better: bool) -> bool:
    if not higher_is_better:
        return baseline >= MIN_HEADROOM and 0 <= score <= NEAR_PERFECT * baseline
    perfect = 1 if baseline <= 1 else 100
    headroom = perfect - baseline
    return headroom >= MIN_HEADROOM * perfect and 0 <= perfect - score <= NEAR_PERFECT * headroom
