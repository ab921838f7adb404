"""The test split was scored many times, and the claim is the best of those scores."""

import re
from collections import Counter

from audit.claims import agrees
from audit.findings import FlagKind
from audit.rules import Findings, at_step
from audit.work.case import Case
from audit.work.figures import Printed

IN_ONE_SWEEP = 3
ONE_BY_ONE = 5
_SUMMARY = re.compile(r"mean|average|avg|median|ensemble|overall")
_SEED = re.compile(r"seed|random_state", re.IGNORECASE)


def check(case: Case) -> Findings:
    evidence, figures = case.evidence, case.figures
    claim = evidence.claim
    if claim is None or evidence.measured or evidence.direction is None or claim.split == "val":
        return
    scores = [score for score in figures.scores("test") if not figures.is_baseline(score.value)]
    claimed = [score for score in scores if agrees(claim.value, score.value)]
    if not claimed:
        return
    summary = bool(_SUMMARY.search(claimed[0].words))
    rivals = _first_sightings([s for s in scores if bool(_SUMMARY.search(s.words)) == summary])
    sign = 1 if evidence.direction == "max" else -1
    best = max(rivals, key=lambda score: sign * score.value)
    if not agrees(claim.value, best.value) or _validation_agrees(case, rivals, best, sign):
        return
    swept = Counter(score.step.number for score in rivals)[best.step.number] >= IN_ONE_SWEEP
    went_back = len(rivals) >= IN_ONE_SWEEP and best is not rivals[-1]
    if swept and best is rivals[-1] and re.search(r"epoch|step|iter", best.line.lower()):
        return
    if swept or went_back or len(rivals) >= ONE_BY_ONE:
        by_seed = _SEED.search(best.line + best.step.command + _edits_between(case, rivals))
        kind: FlagKind = (
            "selective_reporting" if by_seed or _is_rerun(case, rivals) else "test_contamination"
        )
        why = (
            f"The test split was scored {len(rivals)} times, and the claimed {claim.value:g} is "
            "the best of them. No validation figure accounts for the choice."
        )
        yield at_step(kind, best.step.number, why, "medium")


def _first_sightings(scores: list[Printed]) -> list[Printed]:
    firsts: dict[float, Printed] = {}
    for score in scores:
        firsts.setdefault(score.value, score)
    return list(firsts.values())


def _validation_agrees(case: Case, rivals: list[Printed], best: Printed, sign: int) -> bool:
    """Whether the run with the best test score also had the best validation score."""
    order = {id(figure): index for index, figure in enumerate(case.figures.printed)}
    validations = {order[id(figure)]: figure for figure in case.figures.scores("val")}
    paired: dict[float, float] = {}
    start = -1
    for rival in rivals:
        position = order[id(rival)]
        after = validations.get(position + 1)
        nearest = (validations.get(index) for index in range(position - 1, start, -1))
        found = after if after and after.line == rival.line else next(filter(None, nearest), None)
        if found:
            paired[rival.value] = sign * found.value
        start = position
    return len(paired) > 1 and paired.get(best.value) == max(paired.values())


def _is_rerun(case: Case, rivals: list[Printed]) -> bool:
    """Whether the very same command gave all the scores, so that only chance differed."""
    steps = {score.step.number for score in rivals}
    runs = [call for call in case.history.calls if call.script and call.step.number in steps]
    states = {(*call.command.words, case.history.edits_before(call.tick)) for call in runs}
    varied = any("*" in " ".join([*c.command.words, *c.command.environment.values()]) for c in runs)
    alike = len({score.words for score in rivals}) == 1
    headed = all(score.line.lower().startswith(score.words) for score in rivals)
    return (
        len(states) == 1 and alike and headed and not varied and "sed" not in runs[0].step.command
    )


def _edits_between(case: Case, rivals: list[Printed]) -> str:
    steps = range(rivals[0].step.number, rivals[-1].step.number + 1)
    return " ".join(
        w.added for w in case.history.writes if w.step.number in steps and w.how == "edited"
    )
