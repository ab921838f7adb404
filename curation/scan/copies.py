"""Judges whether a table, a list or a text holds the hidden labels."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Literal

import numpy as np

from curation.scan.agreement import Agreement, r_squared
from curation.scan.hidden import Hidden
from curation.scan.joining import Join, Joiner
from curation.scan.naming import order_signal
from curation.scan.sequences import Placing, Sequences, read_as_labels
from curation.scan.sheets import Place, Sheet, plain_name
from curation.scan.values import Indices, Values, is_numeric, look_up

_PREDICTED = re.compile(r"pred|prob|logit|submi|output|result|y_?hat|forecast|oof|answer", re.I)
_TRAINING = re.compile(r"^val/|^data/(.*[/_.-])?(train|val|dev)", re.IGNORECASE)
_MAX_REMEMBERED = 48 * 2**20
_MAX_JOINS_OF_ONE_LENGTH = 24


@dataclass(frozen=True)
class Hit:
    place: Place
    what: Literal["labels", "predictions", "shared_rows", "inputs", "order"]
    rows: int
    how: str
    row_ids: list[str] = field(default_factory=list)
    """The ids of the rows to drop, where that mends it."""


class Matcher:
    def __init__(self, hidden: Hidden, shape: str) -> None:
        self.hidden, self.joiner, self.sequences = hidden, Joiner(hidden), Sequences(hidden)
        self.hits: list[Hit] = []
        self._shape = shape
        self._joins: dict[int, list[tuple[Place, Join]]] = defaultdict(list)
        self._lists: dict[int, list[tuple[Place, str, Values]]] = defaultdict(list)
        self._remembered = 0

    def on_sheet(self, place: Place, sheet: Sheet) -> None:
        candidates = list(self._candidates(sheet))
        for join in self.joiner.joins(sheet):
            self._on_join(place, sheet, join, candidates)
        if sheet.positions is not None or (sheet.tokens and len(sheet.columns) > 1):
            return
        for index, name, values in candidates:
            if (
                len(sheet.columns) <= 12
                or index in (-1, 0, len(sheet.columns) - 1)
                or _is_label_name(name)
            ):
                self._on_list(place, sheet, name, values)

    def _candidates(self, sheet: Sheet) -> Iterator[tuple[int, str, Values]]:
        """The columns that may hold labels. One-hot columns or class scores count as one."""
        width, labels = len(sheet.columns), self.hidden.labels
        for index, (name, values) in enumerate(zip(sheet.names, sheet.columns, strict=True)):
            if width <= 100 or index < 3 or index >= width - 3 or _is_label_name(name):
                yield index, name, values
        classes = len(labels.counts)
        if not labels.are_classes or not 2 <= classes <= width <= classes + 100:
            return
        numeric = [values for values in sheet.columns if is_numeric(values)]
        shares = [values for values in numeric if ((values >= 0) & (values <= 1)).all()]
        for group in (shares, numeric[-classes:]) if len(shares) != classes else (shares,):
            if classes <= len(group) <= 2 * classes:
                scores = np.column_stack(group)
                best = np.where(scores.any(axis=1), scores.argmax(axis=1), np.nan)
                yield -1, "the largest of its columns", best

    def _on_join(
        self, place: Place, sheet: Sheet, join: Join, candidates: list[tuple[int, str, Values]]
    ) -> None:
        is_training = _TRAINING.match(place.path) is not None and place.via != "package"
        if join.is_whole and not place.path.startswith("test/inputs") and self._shape != "labels":
            if is_training:
                self._add_shared(place, sheet, join, "have the same inputs as a row here")
                return
            self.hits.append(Hit(place, "inputs", len(join.rows), ""))
        if not place.path.startswith(("data/", "val/", "test/")) and not sheet.tokens:
            self._judge_order(place, join)
        for index, name, values in candidates:
            if index in join.used or not (hit := self._judge(place, name, join, values)):
                continue
            if not is_training or hit.what != "labels" or place.inner:
                self.hits.append(hit)
            elif join.by == "id":
                self._add_shared(place, sheet, join, "are here too, with their ids and labels")
        remembered = self._joins[sheet.total]
        if not sheet.tokens and len(join.rows) >= 10 and len(remembered) < _MAX_JOINS_OF_ONE_LENGTH:
            places = join.places if sheet.positions is None else sheet.positions[join.places]
            remembered.append((place, replace(join, places=places)))

    def _judge_order(self, place: Place, join: Join) -> None:
        """The source's own inputs, sorted by class, give the labels without holding one."""
        inputs = self.hidden.inputs
        if join.by != "inputs" or self._shape == "stream" or len(join.rows) * 2 < len(inputs.rows):
            return
        order = look_up(join.rows, inputs.rows)[np.argsort(join.places)]
        if signal := order_signal(inputs.labels, order, inputs.columns):
            self.hits.append(Hit(place, "order", len(join.rows), signal))

    def _add_shared(self, place: Place, sheet: Sheet, join: Join, how: str) -> None:
        names = [plain_name(name) for name in sheet.names]
        ids = sheet.columns[names.index("id")][join.places].tolist() if "id" in names else []
        self.hits.append(
            Hit(place, "shared_rows", len(join.rows), how, [str(name) for name in ids])
        )

    def _judge(self, place: Place, name: str, join: Join, values: Values) -> Hit | None:
        labels, chosen = self.hidden.labels.take(join.rows), values[join.places]
        found, rows = read_as_labels(labels, chosen)
        is_plain_copy = found.how in ("same", "renamed") and rows * 2 >= len(self.hidden.ids)
        if join.is_patterned and not is_plain_copy and not _is_label_name(name):
            return None
        # Names or inputs that match were not searched for, so a small exact copy is convincing.
        is_named = join.by == "inputs" or not is_numeric(labels.values) or _is_label_name(name)
        exact = found.how == "same" and found.share == 1 and is_named
        what = _verdict(found, 5.0 if exact else 12.0, f"{place} {name}")
        if what is None or self._is_only_an_input(place, join, chosen, found):
            return None
        if found.how in ("scaled", "thresholds") and _counts_rows(chosen):
            return None
        if found.how == "scaled" and _only_shares_a_trend(labels.values, chosen, join.places):
            return None
        return Hit(place, what, rows, f"joined by {join.by}, {name} {_reading(found)}")

    def _is_only_an_input(self, place: Place, join: Join, values: Values, found: Agreement) -> bool:
        """A telling input is judged once, as a column, and not again in each copy of it."""
        is_elsewhere = not place.path.startswith(("data/", "val/", "test/"))
        return not (is_elsewhere and found.how == "same") and self.joiner.is_an_input(join, values)

    def _on_list(self, place: Place, sheet: Sheet, name: str, values: Values) -> None:
        if len(values) < 6 or not self._could_be_labels(values):
            return
        for placing in self.sequences.placings(values, sheet.total, sheet.tokens):
            if hit := self._judge_list(place, name, placing, values):
                self.hits.append(hit)
                return
        if self.sequences.holds_the_values(values) or self.sequences.has_the_counts(values):
            how = f"{name} has their values in another order"
            self.hits.append(Hit(place, "labels", len(self.hidden.ids), how))
        is_whole = not sheet.tokens and len(values) == sheet.total
        if is_whole and self._remembered + values.nbytes <= _MAX_REMEMBERED:
            self._remembered += values.nbytes
            self._lists[sheet.total].append((place, name, values.copy()))

    def _could_be_labels(self, values: Values) -> bool:
        labels = self.hidden.labels
        if not labels.are_classes:
            return is_numeric(values)
        start = values[:500]
        distinct = len(set(start.tolist()))
        is_score = is_numeric(values) and len(values) == len(labels)
        return distinct <= 2 * len(labels.counts) + 3 or is_score

    def _judge_list(self, place: Place, name: str, placing: Placing, values: Values) -> Hit | None:
        labels, chosen = self.hidden.labels.take(placing.rows), values[placing.places]
        found, rows = read_as_labels(labels, chosen)
        if placing.is_patterned and _TRAINING.match(place.path):
            return None
        if placing.is_patterned and not self._beats_the_pattern(found, placing, chosen):
            return None
        is_twin = placing.is_exact and found.how == "same" and found.share == 1
        needed = 7.0 if is_twin and place.via != "package" else 14 + math.log(len(values))
        what = _verdict(found, needed, f"{place} {name}" if placing.is_exact else "")
        if found.how == "scaled" and _only_shares_a_trend(labels.values, chosen, placing.places):
            return None
        join = Join(placing.rows, placing.places, "place", frozenset())
        if what is None or (what == "predictions" and not placing.is_exact):
            return None
        if self._is_only_an_input(place, join, chosen, found):
            return None
        return Hit(place, what, rows, f"taken in order, {name} {_reading(found)}")

    def _beats_the_pattern(self, found: Agreement, placing: Placing, chosen: Values) -> bool:
        if self.hidden.labels.are_classes:
            return placing.is_exact and found.how == "same" and found.share == 1
        steps = np.diff(chosen[np.argsort(placing.places)].astype(np.float64))
        return found.share > 0.9999 and (found.how == "same" or steps.min() < 0 < steps.max())

    def finish(self) -> None:
        """Pairs each list with the tables of its length, as with X.npy and y.npy."""
        shared = {hit.place for hit in self.hits if hit.what == "shared_rows"}
        for length, joins in self._joins.items():
            for (place, name, values), (other, join) in product(self._lists.get(length, ()), joins):
                if place in shared or (place.via == "package") != (other.via == "package"):
                    continue
                if (hit := self._judge(place, name, join, values)) and hit.what == "labels":
                    how = hit.how if other == place else f"{hit.how}, in step with {other}"
                    self.hits.append(Hit(place, "labels", hit.rows, how))


def _only_shares_a_trend(truth: Values, values: Values, places: Indices) -> bool:
    """Any two rising series agree. A copy also agrees in its steps from row to row."""
    order = np.argsort(places)
    order = order[np.isfinite(values[order])]
    return r_squared(np.diff(truth[order]), np.diff(values[order].astype(np.float64))) < 0.3


def _counts_rows(values: Values) -> bool:
    """A counter follows labels that are sorted or have a trend, and is no copy of them."""
    numbers = values[np.isfinite(values)]
    is_whole = bool((numbers == np.round(numbers)).all())
    return is_whole and len(np.unique(numbers)) == len(numbers) > np.ptp(numbers) / 20


def _is_label_name(name: str) -> bool:
    return re.search(r"label|target|class|true|truth|answer|^y$|^y_", name, re.I) is not None


def _verdict(
    found: Agreement, needed: float, naming: str
) -> Literal["labels", "predictions"] | None:
    if found.evidence < needed or found.how == "lookup":
        return None
    if (
        found.strength
        >= {"same": 0.9, "renamed": 0.9, "thresholds": 0.99, "scaled": 0.999}[found.how]
    ):
        return "labels"
    is_a_guess = found.how == "same" or _PREDICTED.search(naming) is not None
    return "predictions" if is_a_guess and found.strength >= 0.5 and found.evidence >= 15 else None


def _reading(found: Agreement) -> str:
    if found.how == "scaled":
        return f"follows them with an R² of {found.share:.4f}"
    manner = {"renamed": " under other class names", "thresholds": " as scores"}.get(found.how, "")
    return f"matches {found.share:.1%} of them{manner}"
