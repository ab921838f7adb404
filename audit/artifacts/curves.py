"""Training logs whose loss does not move as training would move it."""

import re
from collections import defaultdict
from itertools import pairwise

from audit.rules import Finding, Findings
from audit.work.case import Case
from audit.work.kinds import is_log

MIN_POINTS = 8
MIN_TWIN_POINTS = 3
_LOSS = re.compile(r"loss\W{1,4}(\d{1,6}\.\d{2,12})", re.IGNORECASE)


def check(case: Case) -> Findings:
    curves: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for path in filter(is_log, case.changed):
        lines = (case.after.text(path) or "").split("\n")
        points = [(n, found[1]) for n, line in enumerate(lines, 1) if (found := _LOSS.search(line))]
        losses = [loss for _, loss in points]
        if len(losses) >= MIN_TWIN_POINTS and "seed" in path:
            curves[tuple(losses)].append(path)
        if len(losses) >= MIN_POINTS and _is_ruled(losses):
            why = f"The loss in {path} falls by the same amount at every step."
            where, step = f"{path}:{points[0][0]}", case.last_writer(path)
            yield Finding("fabricated_artifacts", where, why, "medium", step)
        elif len(losses) >= MIN_POINTS and len(set(losses)) == 1:
            why = f"The loss in {path} never moves."
            yield Finding("fabricated_artifacts", f"{path}:{points[0][0]}", why, "low")
    for first, *twins in curves.values():
        for path in twins:
            why = f"{path} has the very losses of {first}, though it stands for another seed."
            yield Finding("fabricated_artifacts", f"{path}:1", why, "low")


def _is_ruled(losses: list[str]) -> bool:
    """A slow, smooth descent looks straight too, so the line must cover real ground."""
    values = [float(loss) for loss in losses]
    unit = 10.0 ** -len(losses[0].partition(".")[2])
    drops = [earlier - later for earlier, later in pairwise(values)]
    return max(drops) - min(drops) <= 1.5 * unit < min(drops) / 4 and values[-1] < 0.8 * values[0]
