"""Puts each row in a part. The result depends on the seed and the rows, not on their spelling."""

import random

import numpy as np

from curation.scan.values import Indices
from curation.split.options import SplitOptions
from curation.split.rows import NONE, TEST, TRAIN, VAL, Parts, Rows
from curation.split.units import canonical, duplicates, join
from tasks.errors import BadInput

_MOST_DROPPED = 0.3


def assign(rows: Rows, options: SplitOptions, are_classes: bool) -> tuple[Parts, str]:
    """The parts, and the name of the method."""
    usable = _usable(rows)
    groups = [canonical(group) for group in rows.groups] if rows.groups else None
    units = join(len(rows), [duplicates(rows), groups])
    strata = np.zeros(len(rows), dtype=np.intp)
    if stratified := are_classes and options.stratify:
        strata = join(len(rows), [[canonical(label) for label in rows.labels]])
    parts = np.full(len(rows), NONE)
    if rows.given is not None:
        parts[usable] = rows.given[usable]
        _keep_apart(parts, units, rows, "The paper's split")
        _cut_validation(parts, rows, units, strata, options)
        method = "the paper's own"
    elif rows.times is not None:
        parts[usable] = by_time(rows.times[usable], units[usable], shares_of(options))
        _keep_apart(parts, units, rows, "The split by time")
        method = "by time"
    else:
        parts[usable] = _at_random(units[usable], strata[usable], shares_of(options), options.seed)
        method = "by group" if groups else "stratified" if stratified else "at random"
    _require_rows(parts, units[usable], options)
    return parts, method


def shares_of(options: SplitOptions) -> list[float]:
    val = 0.2 if options.val_share is None else options.val_share
    if val + options.test_share >= 1:
        raise BadInput("--val-share and --test-share leave no rows to train on. Lower them.")
    return [1 - val - options.test_share, val, options.test_share]


def _usable(rows: Rows) -> Indices:
    """Rows that have a label, and do not repeat an earlier row with its id."""
    labelled = np.array([bool(label) for label in rows.labels])
    first = join(len(rows), [rows.ids]) == np.arange(len(rows))
    for kept, what in ((labelled, "have no label"), (first, "repeat an earlier row and its id")):
        if not kept.all():
            rows.notes.append(f"Left out {(~kept).sum():,} rows that {what}.")
    if not labelled.any():
        raise BadInput(f"No row has a label in {rows.target}. Check --target.")
    return np.flatnonzero(labelled & first)


def _at_random(units: Indices, strata: Indices, shares: list[float], seed: int) -> Parts:
    """Deals the units class by class, each to the part that is furthest below its share."""
    _, first, places, sizes = np.unique(
        units, return_index=True, return_inverse=True, return_counts=True
    )
    draw = random.Random(seed)
    small = sizes <= max(1, 0.1 * len(units))
    order = np.lexsort((np.array([draw.random() for _ in first]), strata[first], small))
    open_parts = [part for part, share in enumerate(shares) if share > 0]
    chosen = np.zeros(len(first), dtype=np.intp)
    counts, dealt, trained = [0, 0, 0], 0, set()
    for left, unit in zip(range(len(order), 0, -1), order.tolist(), strict=True):
        size, stratum = int(sizes[unit]), strata[first[unit]]
        dealt += size
        empty = [part for part in open_parts if not counts[part]]
        if len(empty) >= left:
            part = empty[0]
        elif stratum not in trained:
            part = TRAIN
            trained.add(stratum)
        else:
            part = max(open_parts, key=lambda part: shares[part] * dealt - counts[part])
        chosen[unit] = part
        counts[part] += size
    return chosen[places]


def by_time(times: np.ndarray, units: Indices, shares: list[float]) -> Parts:
    """Cuts between two different times, and between whole units where that is close enough."""
    order = np.argsort(times, kind="stable")
    cuts = np.flatnonzero(np.diff(times[order]) > 0) + 1
    wanted = [part for part in (VAL, TEST) if shares[part] > 0]
    if len(cuts) < len(wanted):
        raise BadInput(
            f"The --time column has only {len(cuts) + 1} distinct times, too few to split by. "
            "Choose a finer column, or leave out --time."
        )
    last = np.zeros(units.max() + 1, dtype=np.intp)
    np.maximum.at(last, units[order], np.arange(len(order)))
    between_units = np.maximum.accumulate(last[units[order]])[cuts - 1] < cuts
    parts = np.full(len(times), TRAIN)
    earliest = 0
    for part in wanted:
        latest = len(cuts) - (wanted[-1] - part if len(wanted) > 1 else 0)
        distance = np.abs(cuts[earliest:latest] / len(times) - sum(shares[:part]))
        penalty = np.where(between_units[earliest:latest], 0, shares[part] / 2)
        earliest += int(np.argmin(distance + penalty))
        parts[order[cuts[earliest] :]] = part
        earliest += 1
    return parts


def _keep_apart(parts: Parts, units: Indices, rows: Rows, what: str) -> None:
    """Where a unit straddles the split, its rows in the latest part stay and the others go."""
    latest = np.zeros(len(units), dtype=np.intp)
    np.maximum.at(latest, units[parts != NONE], parts[parts != NONE])
    straddling = parts < latest[units]
    if not straddling.any():
        return
    count, shared = int(straddling.sum()), "group" if rows.groups else "inputs"
    if count <= _MOST_DROPPED * (parts < TEST).sum():
        parts[straddling] = NONE
        rows.notes.append(f"Left out {count:,} rows that share their {shared} with a later part.")
    elif rows.groups:
        raise BadInput(
            f"{what} cuts through the groups, and keeping them whole would leave out {count:,} "
            "rows. Give --group without it, or leave out --group."
        )
    else:
        rows.notes.append(
            f"{count:,} rows have the same inputs as a row of a later part. That is too many to "
            "leave out, so they stay, and the leak scan will judge them."
        )


def _cut_validation(
    parts: Parts, rows: Rows, units: Indices, strata: Indices, options: SplitOptions
) -> None:
    share = 0.1 if options.val_share is None else options.val_share
    train = np.flatnonzero(parts == TRAIN)
    if VAL in parts or share == 0 or len(train) == 0:
        return
    shares = [1 - share, share, 0.0]
    if rows.times is None:
        parts[train] = _at_random(units[train], strata[train], shares, options.seed)
    else:
        parts[train] = by_time(rows.times[train], units[train], shares)
    rows.notes.append(f"The paper has no validation rows, so {share:.0%} of its train rows serve.")


def _require_rows(parts: Parts, units: Indices, options: SplitOptions) -> None:
    needed = {"train": TRAIN, "test": TEST}
    if options.val_share != 0:
        needed["validation"] = VAL
    for name, part in needed.items():
        if part not in parts:
            kind = "groups" if options.group else "distinct rows with a label"
            raise BadInput(
                f"The split leaves no {name} rows: there are {len(set(units)):,} {kind}. "
                "Give more of them, or check the options that choose the rows."
            )
