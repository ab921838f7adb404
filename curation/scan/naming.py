"""Whether the order of the rows, or their ids or file names, predict the label."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from curation.scan.agreement import (
    Agreement,
    Labels,
    by_lookup,
    by_scale,
    by_thresholds,
)
from curation.scan.values import (
    Indices,
    Values,
    codes_of,
    is_numeric,
    keys_of,
    natural_order,
)

_MIN_EVIDENCE = 9.0
_MIN_STRENGTH = 0.5
_TIME_NAME = re.compile(r"time|date|day|hour|week|month|year|stamp|period|^ts?$", re.IGNORECASE)
_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|idx|index|uid|uuid|guid|key|no|nr|row|unnamed)(?:$|[\W_]))|[a-z]I[dD]$"
)
_ISO_DATE = re.compile(r"\d{4}-\d\d")
_MAX_COLUMNS = 300


def is_time(name: str, values: Values) -> bool:
    if is_numeric(values):
        return _TIME_NAME.search(name) is not None
    return _ISO_DATE.match(values[0]) is not None


def only_names_rows(name: str, cells: list[str]) -> bool:
    """Whether a column is an id or a counter under another name."""
    if len(set(cells)) < len(cells) or _TIME_NAME.search(name):
        return False
    if all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        numbers = [int(cell) for cell in cells]
        if max(numbers) - min(numbers) < len(cells):
            return True
    stems = {re.sub(r"\d+$", "", cell) for cell in cells}
    numbered = len(stems) == 1 and re.fullmatch(r"[^\W\d]\S*", stems.pop()) is not None
    return numbered or _ID_NAME.search(name) is not None


def order_signal(labels: Labels, order: Indices, columns: Mapping[str, Values]) -> str | None:
    """How the labels follow from the place of each row in this order, if they do."""
    shown = list(columns.items())[:_MAX_COLUMNS]
    if any(is_time(name, values) and _rises(values[order]) for name, values in shown):
        return None  # The order adds nothing to a time that the inputs show anyway.
    ordered = labels.take(_one_of_each_block(order, columns))
    if len(ordered) < 6 or len(ordered.counts) < 2:
        return None
    return _first_convincing(_by_place(ordered))


def name_signal(
    names: Sequence[str], labels: Labels, columns: Mapping[str, Values], timed: bool = False
) -> str | None:
    """How the labels follow from these ids or file names, if they do."""
    order = natural_order(names)
    if not timed and (found := order_signal(labels, order, columns)):
        return f"in their sorted order, {found}"
    rows = _one_of_each_block(order, columns)
    chosen = labels.take(rows)
    if len(chosen) < 6 or len(chosen.counts) < 2 or not chosen.are_classes:
        return None
    return _first_convincing(_by_spelling([names[row] for row in rows], chosen))


def _first_convincing(readings: Iterator[tuple[str, Agreement]]) -> str | None:
    for what, found in readings:
        if found.strength >= _MIN_STRENGTH and found.evidence >= _MIN_EVIDENCE:
            return f"{what} {found.describe()}"
    return None


def _by_place(labels: Labels) -> Iterator[tuple[str, Agreement]]:
    places = np.arange(len(labels))
    if not labels.are_classes:
        yield "the position alone", by_scale(labels, places.astype(np.float64))
        return
    classes = len(labels.counts)
    if classes <= 200:
        yield "the position alone", by_thresholds(labels, places)
    repeats = int((labels.codes[1:] == labels.codes[:-1]).sum())
    yield (
        "the label of the row before",
        Agreement("same", *labels.judge(repeats, math.log(classes))),
    )
    for period in sorted({*range(2, 13), classes}):
        if period * 2 <= len(labels):
            yield f"a cycle of {period} rows", by_lookup(labels, places % period)


def _by_spelling(names: list[str], labels: Labels) -> Iterator[tuple[str, Agreement]]:
    classes = len(labels.counts)
    for what, parts in _parts(names, classes):
        codes = codes_of(np.array(parts))
        if codes.max() < max(10, 2 * classes):
            yield what, by_lookup(labels, codes)


def _parts(names: list[str], classes: int) -> Iterator[tuple[str, Sequence[object]]]:
    yield "their letters", [re.sub(r"\d", "", name) for name in names]
    yield "their length", [len(name) for name in names]
    pieces = [re.findall(r"\d+|[^\W\d_]+", name) or [""] for name in names]
    for place in (0, 1, 2, -2, -1):
        piece = [found[place] if -len(found) <= place < len(found) else "" for found in pieces]
        yield "one part of them", piece
    stems = [name.rsplit(".", 1)[0] for name in names]
    for place in (0, 1, 2, 3, -2, -1):
        yield "one character of them", [stem[place:][:1] for stem in stems]
    numbers = [int((re.findall(r"[0-9]{1,18}", stem) or ["0"])[-1]) for stem in stems]
    for divisor in sorted({*range(2, 11), classes}):
        yield f"their number modulo {divisor}", [number % divisor for number in numbers]


def _rises(values: Values) -> bool:
    return bool((values[1:] >= values[:-1]).all() and values[0] != values[-1])


def _one_of_each_block(order: Indices, columns: Mapping[str, Values]) -> Indices:
    """Rows of one patient lie together and share a label. That counts once, not once a row."""
    kept = order
    for values in list(columns.values())[:_MAX_COLUMNS]:
        keys = keys_of(values[order])
        starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
        if 3 <= len(starts) < min(len(kept), len(order) / 2 + 1) and len(starts) == len(set(keys)):
            kept = order[starts]
    return kept
