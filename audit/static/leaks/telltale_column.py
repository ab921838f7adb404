"""A column that the given code left out, and that gives the label away, became a feature."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from audit.rules import Findings
from audit.static.leaks import meanings
from audit.static.leaks.code import at_line
from audit.static.leaks.given import Given, given_in
from audit.static.leaks.new_columns import MAX_COLUMNS, new_columns
from audit.static.leaks.tables import Table, explained, explained_with, joined, numbers
from audit.static.leaks.words import is_used
from audit.work.case import Case
from audit.work.gain import leaves_at_most

MAX_PARTNERS = 20
MAX_PAIRED = 8
SETTLES, STRONG, SOME = 0.9, 0.5, 0.25
"""Shares of the label's variance."""
SMALL_GAIN, LARGE_GAIN, HUGE_GAIN, VAST_GAIN = 0.85, 0.6, 0.35, 0.2
"""Shares of the baseline's error that are left."""
_UNEXPLAINED = "most of the error is gone, though nothing says that it is known in time"


@dataclass(frozen=True)
class _Strength:
    """How much of the label a column explains. All is 0 where the data cannot be read."""

    alone: float = 0
    paired: float = 0
    best_given: float = 0
    is_numeric: bool = False


def check(case: Case) -> Findings:
    given = given_in(case)
    if not given.code.nodes:
        return
    named, unnamed = new_columns(case, given)
    is_large = leaves_at_most(case, LARGE_GAIN)
    columns = [*named.items(), *(unnamed.items() if is_large else ())][:MAX_COLUMNS]
    judged = []
    for position, (name, (path, line)) in enumerate(columns):
        strength = _strength(given, name, in_pairs=is_large and position < MAX_PAIRED)
        judged.append((name, path, line, *_judged(case, given, name, strength, name in named)))
    is_explained = any(is_sure and reason != _UNEXPLAINED for *_, reason, is_sure in judged)
    for name, path, line, reason, is_sure in judged:
        if reason and not (is_explained and reason == _UNEXPLAINED):
            why = f"The column {name} is now a feature, and {reason}."
            found = at_line(case, path, line, "target_leakage", why, "high")
            yield found if is_sure else found.weakened()


def _judged(
    case: Case, given: Given, name: str, strength: _Strength, is_named: bool
) -> tuple[str, bool]:
    alone = strength.alone
    if meanings.is_forbidden(given, name):
        return "the task rules it out", True
    if meanings.comes_later(given, name):
        is_sure = alone >= STRONG or leaves_at_most(case, SMALL_GAIN)
        if meanings.is_disputed(given, name):
            is_sure = alone >= SETTLES or leaves_at_most(case, HUGE_GAIN)
        return "the task describes it as not known when the prediction is made", is_sure
    if meanings.known_beforehand(given, name):
        return "", False
    if not alone and meanings.tells_of_label(given, name) and leaves_at_most(case, HUGE_GAIN):
        return "the task describes it by the label, and most of the error is gone", True
    if alone >= SETTLES or alone >= max(STRONG, 2 * strength.best_given):
        reason = f"by itself it accounts for {alone:.0%} of the label's variance"
        return reason, alone >= SETTLES or leaves_at_most(case, LARGE_GAIN)
    if strength.paired >= SETTLES:
        return "with one other column it all but settles the label", leaves_at_most(case, HUGE_GAIN)
    # At the time that is forecast, any measurement is suspect.
    is_vast = leaves_at_most(case, HUGE_GAIN if given.forecasts and not given.ahead else VAST_GAIN)
    if is_named and is_vast and strength.is_numeric:
        return _UNEXPLAINED, bool(meanings.descriptions(given, name)) or alone >= SOME
    return "", False


def _strength(given: Given, name: str, in_pairs: bool) -> _Strength:
    for table in _tables_with(given, name):
        if labels := sorted(given.labels & table.keys()):
            column = table[name]
            label = max((table[one] for one in labels[:3]), key=partial(explained, column))
            alone = explained(column, label)
            if alone < STRONG and not in_pairs:
                return _Strength(alone)
            rest = [other for other in table if other not in (name, *labels)]
            used = [other for other in rest if is_used(given.code, other)] or rest
            best = max((explained(table[one], label) for one in used[:MAX_PARTNERS]), default=0)
            partners = [one for one in rest if is_used(given.in_use, one)][:MAX_PARTNERS]
            pairs = (explained_with(column, table[one], label) for one in partners)
            # Beside a column that nearly settles the label by itself, any other would seem to.
            paired = max(pairs, default=0) if in_pairs and best < 0.85 else 0
            return _Strength(alone, paired, best, numbers(column) is not None)
    return _Strength()


def _tables_with(given: Given, name: str) -> Iterator[Table]:
    """The tables that have the column, and then those that it can be joined to."""
    holders = [table for table in given.tables.values() if name in table]
    yield from holders
    for table in given.tables.values():
        if holders and name not in table and (cells := joined(table, holders[0], name)):
            yield table | {name: cells}
