"""Finds the labels in a bare list or in raw bytes, where no id says which row is which."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import numpy as np

from curation.scan.agreement import Agreement, Labels, agreement
from curation.scan.hidden import Hidden
from curation.scan.naming import order_signal
from curation.scan.values import Indices, Values, is_empty, is_numeric, keys_of, look_up

_NEEDLE = 40
_RAW_TYPES = ("u1", "<i4", "<i8", "<f4", "<f8")
_RAW_EVIDENCE = 45
_BLOCK = 2**20


@dataclass(frozen=True)
class Placing:
    """A guess at which test row each element of a list belongs to."""

    rows: Indices
    places: Indices
    is_exact: bool
    """Whether the list has just the length that the guess expects."""
    is_patterned: bool
    """Whether the labels are sorted or cyclic in this order, as many other lists are too."""


class Sequences:
    def __init__(self, hidden: Hidden) -> None:
        self._hidden, self._labels = hidden, hidden.labels
        self._orders = [(order, self._is_patterned(order)) for order in hidden.orders]
        self._indices = [(at, self._is_patterned(np.argsort(at))) for at in hidden.indices]
        self._needles = [
            (order, start, kind, pattern[start : start + _NEEDLE])
            for order, patterned in self._orders
            if not patterned or not self._labels.are_classes
            for kind, pattern in enumerate(self._patterns(self._labels.values[order]))
            for start in {0, max(len(order) - _NEEDLE - 1, 0) // 2}
            if len(set(pattern[start : start + _NEEDLE])) > 1
        ]

    def _is_patterned(self, order: Indices) -> bool:
        return order_signal(self._labels, order, {}) is not None

    def _patterns(self, values: Values) -> list[bytes]:
        """What stays of a list when its classes are renamed or its numbers rescaled."""
        if not self._labels.are_classes:
            if not is_numeric(values):
                return [b""]
            with np.errstate(invalid="ignore"):
                return [(values[1:] > values[:-1]).tobytes()]
        keys = keys_of(values)
        classes = look_up(keys, np.unique(self._labels.keys)).astype(np.uint8)
        return [classes.tobytes(), (keys[1:] == keys[:-1]).tobytes()]

    def placings(self, values: Values, total: int, is_loose: bool) -> Iterator[Placing]:
        """`is_loose` is for words picked out of text, whose places mean nothing."""
        count, everything = len(self._labels), np.arange(len(self._labels))
        if len(values) == count:
            for order, patterned in self._orders:
                yield Placing(order, everything, True, patterned)
        for places, patterned in self._indices if not is_loose else ():
            rows = np.flatnonzero((places >= 0) & (places < len(values)))
            if len(rows) >= min(count, 20):
                exact = total == self._hidden.source_length
                yield Placing(rows, places[rows], exact, patterned)
        patterns = self._patterns(values) if self._needles and len(values) >= 16 else []
        for order, start, kind, needle in self._needles if patterns else ():
            if (found := patterns[kind].find(needle)) >= 0:
                places = everything + found - start
                inside = (places >= 0) & (places < len(values))
                yield Placing(order[inside], places[inside], False, False)
                if is_loose:  # The text may go on with something else.
                    near = inside & (np.abs(everything - start - _NEEDLE // 2) <= _NEEDLE // 2)
                    yield Placing(order[near], places[near], False, False)

    def holds_the_values(self, values: Values) -> bool:
        """Whether it has, in any order, measured labels that no known row has."""
        return is_numeric(values) and contains(self._novel, values)

    @cached_property
    def _novel(self) -> Values:
        return novel_values(self._hidden)

    def has_the_counts(self, values: Values) -> bool:
        """Whether it has as many of each class as the test labels, which chance cannot explain."""
        labels = self._labels
        if len(values) != len(labels) or not labels.are_classes or np.ptp(labels.counts) <= 1:
            return False
        counted = np.sort(labels.keys)
        if any(abs(len(known.rows) - len(labels)) <= 1 for known in self._hidden.known):
            return False  # A stratified validation part has the same counts.
        chance = labels.information + float(
            (labels.counts * np.log(labels.counts / len(labels))).sum()
        )
        return chance < math.log(1e-3) and np.array_equal(np.sort(keys_of(values)), counted)

    @cached_property
    def _raw_needles(self) -> list[bytes]:
        labels, needles = self._labels, set()
        numbers = (
            labels.values
            if is_numeric(labels.values)
            else np.unique(labels.values, return_inverse=True)[1]
        )
        whole = bool((numbers == np.round(numbers)).all())
        each = labels.information / len(labels)
        length = max(math.ceil(_RAW_EVIDENCE / max(each, 1e-3)), 32 if whole else 6)
        for order, patterned in self._orders:
            part = order[:length]
            if whole and (patterned or labels.take(part).information < _RAW_EVIDENCE / 2):
                continue
            needles |= {
                numbers[part].astype(kind).tobytes() for kind in _RAW_TYPES[0 if whole else 3 :]
            }
        return sorted(needles)

    def in_bytes(self, stream: IO[bytes]) -> bool:
        overlap = max(map(len, self._raw_needles), default=0)
        tail = b""
        while overlap and (block := stream.read(_BLOCK)):
            block = tail + block
            if any(needle in block for needle in self._raw_needles):
                return True
            tail = block[-overlap:]
        return False


def novel_values(hidden: Hidden) -> Values:
    """The test labels that occur once and in no train or validation row."""
    labels = hidden.labels
    if labels.are_classes:
        return np.zeros(0)
    novel = labels.counts[labels.codes] == 1
    for known in hidden.known:
        novel &= ~np.isin(labels.keys, known.labels.keys)
    return labels.values[novel] if novel.mean() > 0.3 else np.zeros(0)


def contains(wanted: Values, values: Values) -> bool:
    """Whether most of the wanted numbers are there, and their close neighbours are not."""
    if len(wanted) < 10 or len(values) < len(wanted) / 2:
        return False
    keys = np.unique(keys_of(values))
    if (look_up(keys_of(wanted), keys) >= 0).mean() < 0.7:
        return False
    gaps = np.diff(np.unique(wanted))
    step = np.maximum(gaps.min(), np.abs(wanted) * 2**-13 * (wanted != np.round(wanted)))
    return bool((look_up(keys_of(wanted + step), keys) >= 0).mean() < 0.3)


def read_as_labels(labels: Labels, values: Values) -> tuple[Agreement, int]:
    """The agreement on the rows that have a value, and how many those are."""
    present = np.flatnonzero(~is_empty(values))
    if 3 <= len(present) < len(values) and not is_empty(labels.values).any():
        return agreement(labels.take(present), values[present]), len(present)
    return agreement(labels, values), len(values)
