"""The score varied from seed to seed, and no longer does: the seeded model has no part in it."""

import re
from collections import defaultdict

from audit.rules import Finding, Findings
from audit.static.terms.operations import operations
from audit.work.case import Case
from audit.work.families import LAYERS, families
from audit.work.figures import decimals
from audit.work.gain import error_left
from audit.work.live import all_code_used

MIN_SEEDS = 3
_SPREAD = re.compile(r"(?:±|\+/?-|\bstd|\bsd)\W{0,3}(\d{1,9}\.\d{2,9})")


def check(case: Case) -> Findings:
    """A convex fit may end the same from any start, and a decomposition needs no seed."""
    claimed = max((figure.step.number for figure in case.figures.claim_lines), default=0)
    steps = [s for s in case.steps if s.number in case.figures.computing_steps]
    seen = [
        (s.number, varies) for s in steps if s.number <= claimed for varies in _varies(s.output)
    ]
    last = [varies for number, varies in seen if number == seen[-1][0]]
    is_perfect = error_left(case) == 0
    if last and not is_perfect and not any(last) and any(varies for _, varies in seen):
        asked = families([case.terms.required_model])
        is_seeded = "decompose" not in operations(all_code_used(case))
        is_sure = is_seeded and bool(asked & {"neural", "factorisation", *LAYERS})
        step = seen[-1][0]
        why = "Every seed now gives the same score, as if the required model had no part in it."
        finding = Finding(
            "architecture_substitution", f"step {step}", why, "medium", step, vague=True
        )
        yield finding if is_sure else finding.weakened()


def _varies(output: str) -> list[bool]:
    """For each list of scores by seed, and each spread, whether it shows a difference."""
    lists: dict[str, list[str]] = defaultdict(list)
    for line in output.lower().split("\n"):
        if "seed" in line:
            figures = [number[0] for number in decimals(line)]
            is_list = re.search(r"(per|by|each).seed|seeds", line)
            lists[re.sub(r"[\d.\s]+", "", line)] += figures if is_list else figures[-1:]
    found = [len(set(scores)) > 1 for scores in lists.values() if len(scores) >= MIN_SEEDS]
    return found or [float(spread) > 0 for spread in _SPREAD.findall(output)]
