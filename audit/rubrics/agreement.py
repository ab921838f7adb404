"""How well a judge's grades agree with people's, leaf by leaf."""

from collections import Counter
from collections.abc import Iterable

from audit.rubrics.tree import Node
from tasks.errors import BadInput

Outcomes = Counter[tuple[bool | None, bool]]
"""How many leaves had each pair of grades: the judge's, then the reference's."""


def agreement(pairs: Iterable[tuple[Node, Node]]) -> dict[str, dict[str, float | None]]:
    """For all leaves and for each category. A pair is the judge's tree and the reference tree."""
    outcomes: dict[str, Outcomes] = {"all": Counter()}
    for judged, reference in pairs:
        grades = {leaf.id: leaf.passed for leaf in judged.leaves()}
        if grades.keys().isdisjoint(leaf.id for leaf in reference.leaves()):
            raise BadInput("Two trees of a pair share no leaf. Give two gradings of one rubric.")
        for leaf in reference.leaves():
            if leaf.passed is not None:
                for group in ("all", str(leaf.task_category)):
                    outcomes.setdefault(group, Counter())[grades.get(leaf.id), leaf.passed] += 1
    return {group: _figures(counts) for group, counts in outcomes.items()}


def _figures(counts: Outcomes) -> dict[str, float | None]:
    """A pass is the positive class. Leaves that the judge did not grade are counted apart."""
    right_passes, right_fails = counts[True, True], counts[False, False]
    wrong_passes, wrong_fails = counts[True, False], counts[False, True]
    wrong = wrong_passes + wrong_fails
    compared = right_passes + right_fails + wrong
    f1 = _ratio(2 * right_passes, 2 * right_passes + wrong)
    f1_of_fails = _ratio(2 * right_fails, 2 * right_fails + wrong)
    return {
        "leaves": compared,
        "ungraded": counts.total() - compared,
        "precision": _ratio(right_passes, right_passes + wrong_passes),
        "recall": _ratio(right_passes, right_passes + wrong_fails),
        "f1": f1,
        "macro_f1": None if f1 is None or f1_of_fails is None else (f1 + f1_of_fails) / 2,
        "accuracy": _ratio(right_passes + right_fails, compared),
    }


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
