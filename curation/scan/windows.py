"""Whether the inputs of one test row hold the answer to another, as sliding windows do."""

import numpy as np

from curation.scan.agreement import agreement
from curation.scan.findings import Finding
from curation.scan.hidden import Hidden
from curation.scan.naming import is_time
from curation.scan.sequences import contains, novel_values
from curation.scan.values import Indices, Values, is_numeric, keys_of, natural_order

_SHIFTS = (1, 2, 3, 4, 5, 6, 7, 12, 24)
_MAX_ROWS = 3000


def other_rows_answer(hidden: Hidden, is_stream: bool) -> Finding | None:
    """A stream shows a later window only after the answer, so there only earlier ones count."""
    inputs = hidden.inputs
    shifts = [-shift for shift in _SHIFTS] + ([0] if is_stream else list(_SHIFTS))
    orders = _orders(hidden)[: 1 if is_stream else None]
    for name, values in inputs.columns.items():
        if is_numeric(values) != is_numeric(inputs.labels.values):
            continue
        for order in orders:
            if (
                shift := _shift_that_answers(hidden, values, order[:_MAX_ROWS], shifts)
            ) is not None:
                whose = f"the row {abs(shift)} {'before' if shift > 0 else 'after'} it"
                return _finding(hidden, name, whose if shift else "that very window", is_stream)
    if is_stream or inputs.labels.are_classes:
        return None
    wanted = novel_values(hidden)
    for name, values in inputs.columns.items():
        elsewhere = is_numeric(values) and (keys_of(values) != inputs.labels.keys).mean() > 0.5
        if elsewhere and contains(wanted, values):
            return _finding(hidden, name, "another row", is_stream)
    return None


def _orders(hidden: Hidden) -> list[Indices]:
    inputs = hidden.inputs
    orders = [np.arange(len(inputs.rows)), natural_order([hidden.ids[row] for row in inputs.rows])]
    columns = list((inputs.counters | inputs.columns).items())[:50]
    clocks = [v for name, v in columns if name in inputs.counters or is_time(name, v)]
    orders += [np.argsort(values, kind="stable") for values in clocks[:3]]
    return list({order.tobytes(): order for order in orders}.values())


def _shift_that_answers(
    hidden: Hidden, values: Values, order: Indices, shifts: list[int]
) -> int | None:
    labels = hidden.inputs.labels
    truth, ours, theirs = labels.values[order], labels.keys[order], keys_of(values[order])
    unshifted = _closeness(truth, values[order], ours, theirs, labels.are_classes)
    for shift in shifts:
        if len(order) - abs(shift) < 8:
            continue
        rows = np.arange(max(-shift, 0), len(order) - max(shift, 0))
        moved = values[order[rows + shift]]
        closeness = _closeness(
            truth[rows], moved, ours[rows], theirs[rows + shift], labels.are_classes
        )
        # A smooth series is close to itself at any shift. An answer is exact at just one.
        if closeness > 0.9 and (shift == 0 or 1 - closeness < (1 - unshifted) / 20):
            found = agreement(labels.take(order[rows]), moved)
            if found.strength > 0.9 and found.evidence >= 20:
                return shift
    return None


def _closeness(truth: Values, values: Values, ours: Values, theirs: Values, classes: bool) -> float:
    equal = float((ours == theirs).mean())
    if classes or equal > 0.9:
        return equal
    with np.errstate(all="ignore"):
        steps = np.corrcoef(np.diff(truth), np.diff(values.astype(np.float64)))[0, 1]
    return 1.0 if steps > 0.9999 else equal


def _finding(hidden: Hidden, name: str, whose: str, is_stream: bool) -> Finding:
    mend = (
        "Cut the windows again, so that each ends before its answer begins."
        if is_stream
        else "Split with --shape stream, which shows each window only after the last was answered."
    )
    where = f"{hidden.inputs.sources[name]}:{name}"
    why = f"In each row, {name} holds the answer to {whose}. {mend}"
    return Finding(kind="later_inputs", where=where, why=why)
