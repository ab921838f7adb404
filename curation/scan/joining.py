"""Finds the test rows in a table: by id, or by their inputs under any column names."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curation.scan.hidden import Hidden
from curation.scan.naming import order_signal
from curation.scan.sheets import Probe, Sheet, plain_name
from curation.scan.values import (
    Indices,
    Keys,
    Values,
    codes_of,
    combine,
    is_empty,
    is_numeric,
    is_sentence,
    keys_of,
    look_up,
    natural_order,
)

_COINCIDENCE = 0.002
"""A row identifies itself if some row of the other table equals it by chance less often."""
_MAX_ANCHORS = 4
_MAX_CONTINUOUS = 24
_MAX_EXTRA_COLUMNS = 3
Pairs = list[tuple[str, int]]
"""Columns of the test inputs, each with its place in the other table."""


@dataclass(frozen=True)
class Join:
    rows: Indices
    """Test rows."""
    places: Indices
    """For each, its row in the other table."""
    by: str
    used: frozenset[int]
    is_whole: bool = False
    """Whether every input column took part."""
    is_patterned: bool = False
    """Whether the labels are sorted or cyclic by these ids, so any counter would follow them."""


class Joiner:
    def __init__(self, hidden: Hidden) -> None:
        self._hidden = hidden
        self._columns = hidden.inputs.columns
        self._by_plain_name = {plain_name(name): name for name in self._columns}
        self._keys: dict[str, Keys] = {}
        self._surprise: dict[str, Values] = {}

    def joins(self, sheet: Sheet, every_match: bool = False) -> Iterator[Join]:
        """With `every_match`, also those that a coincidence would explain."""
        yield from self._by_id(sheet)
        for pairs in self._pairings(sheet):
            if join := self._by_inputs(sheet, pairs, every_match):
                yield join
                return

    def _by_id(self, sheet: Sheet) -> Iterator[Join]:
        width = len(sheet.columns)
        named = [i for i, name in enumerate(sheet.names) if plain_name(name).endswith("id")]
        for index in dict.fromkeys([*named, *(range(width) if width <= 12 else (0, 1, width - 1))]):
            if is_sentence(str(sheet.columns[index][-1])):
                continue
            keys = keys_of(sheet.columns[index])
            for ids, patterned in zip(self._hidden.id_keys, self._patterned, strict=True):
                places = look_up(ids, keys)
                rows = np.flatnonzero(places >= 0)
                if len(rows) and np.isin(keys, ids).sum() <= 4 * len(rows):
                    yield Join(rows, places[rows], "id", frozenset([index]), False, patterned)

    @cached_property
    def _patterned(self) -> list[bool]:
        orders = map(natural_order, self._hidden.id_spellings)
        return [order_signal(self._hidden.labels, order, {}) is not None for order in orders]

    def _pairings(self, sheet: Sheet) -> Iterator[Pairs]:
        if not self._columns:
            return
        named = [
            (self._by_plain_name[plain_name(name)], index)
            for index, name in enumerate(sheet.names)
            if plain_name(name) in self._by_plain_name
        ]
        if len(named) == len(self._columns):
            yield named
            if sheet.is_named and len(named) > 1:
                return  # With every column at hand, rows that differ in one are other rows.
        spare = len(sheet.columns) - len(self._columns)
        for offset in range(spare + 1) if spare <= _MAX_EXTRA_COLUMNS else ():
            yield [(name, offset + index) for index, name in enumerate(self._columns)]
        if 0 < len(named) < len(self._columns) and sheet.is_named:
            yield named
        is_covered = len(self._columns) == 1 and 0 <= spare <= _MAX_EXTRA_COLUMNS
        if not is_covered and (anchored := self._by_values(sheet)):
            yield anchored

    @cached_property
    def anchors(self) -> list[str]:
        """The columns whose values are rare enough to be recognised anywhere."""
        names = list(self._columns)[:200]
        telling = {name: float(np.median(self._surprise_of(name))) for name in names}
        ranked = sorted(names, key=lambda name: -telling[name])
        return [name for name in ranked[:_MAX_ANCHORS] if telling[name] >= 6]

    def _by_values(self, sheet: Sheet) -> Pairs:
        if not self.anchors or len(sheet.columns) > 200:
            return []
        distinct = [np.unique(keys_of(values, keep_case=True)) for values in sheet.columns]
        pairs = []
        for name in self.anchors:
            shared = [(look_up(self._keys_of(name), keys) >= 0).sum() for keys in distinct]
            best = int(np.argmax(shared))
            pairs.append((shared[best], name, best))
        most = max(count for count, _, _ in pairs)
        return [(name, index) for count, name, index in pairs if count >= max(3, most / 2)]

    def _by_inputs(self, sheet: Sheet, pairs: Pairs, every_match: bool) -> Join | None:
        ranked = sorted(pairs, key=lambda pair: -self._weights[pair[0]])
        if len(ranked) > _MAX_CONTINUOUS and self._weights[ranked[_MAX_CONTINUOUS][0]] > 8:
            ranked = ranked[:_MAX_CONTINUOUS]  # Each further one could only differ by rounding.
        places = np.arange(len(sheet))
        ours = np.zeros(len(self._hidden.inputs.rows), np.int64)
        theirs = np.zeros(len(sheet), np.int64)
        for number, (name, index) in enumerate(ranked, 1):
            ours = combine(ours, self._keys_of(name))
            theirs = combine(theirs, keys_of(sheet.columns[index][places], keep_case=True))
            if number & (number - 1) == 0:
                kept = look_up(theirs, ours) >= 0
                places, theirs = places[kept], theirs[kept]
                if len(places) == 0:
                    return None
        found = look_up(ours, theirs)
        matched = found >= 0
        if not every_match:
            matched &= self._identifying(ranked, ours, theirs, sheet.total)
        if not matched.any():
            return None
        rows, used = self._hidden.inputs.rows[matched], frozenset(index for _, index in pairs)
        return Join(rows, places[found[matched]], "inputs", used, len(pairs) == len(self._columns))

    def _identifying(self, pairs: Pairs, ours: Keys, theirs: Keys, total: int) -> Values:
        surprise = np.zeros(len(ours))
        for name, _ in pairs:
            surprise += self._surprise_of(name)
        codes = codes_of(np.concatenate([ours, theirs]))
        is_rare = np.bincount(codes)[codes[: len(ours)]] <= 8
        telling: Values = (surprise >= math.log(total / _COINCIDENCE)) & is_rare
        if len(set(ours.tolist())) < 0.5 * len(ours):
            telling &= surprise >= 40  # Test rows repeat each other, so columns go together.
        elif self._are_too_many(pairs, ours, theirs, total, surprise):
            telling |= is_rare
        novel = ~self._in_known(pairs, ours)
        # Train never has these rows, and this table has them all: it is no coincidence.
        if novel.mean() > 0.5 and self._hidden.known and np.isin(ours[novel], theirs).mean() > 0.9:
            return telling | (novel & is_rare)
        return telling

    def _are_too_many(
        self, pairs: Pairs, ours: Keys, theirs: Keys, total: int, surprise: Values
    ) -> bool:
        """Each match could be a coincidence, but not all of them together."""
        if all(len(np.unique(self._keys_of(name))) < 0.4 * len(ours) for name, _ in pairs[:3]):
            return False
        repeats = len(ours) - len(np.unique(ours))
        by_model = float(np.minimum(total * np.exp(-surprise), 1).sum())
        expected = max(by_model, 2 * repeats * total / len(ours))
        return bool(np.isin(ours, theirs).sum() >= 6 + 4 * expected)

    def _in_known(self, pairs: Pairs, ours: Keys) -> Values:
        seen = np.zeros(len(ours), dtype=bool)
        for known in self._hidden.known:
            if all(name in known.columns for name, _ in pairs):
                theirs = np.zeros(len(known.rows), np.int64)
                for name, _ in pairs:
                    theirs = combine(theirs, keys_of(known.columns[name], keep_case=True))
                seen |= np.isin(ours, theirs)
        return seen

    @cached_property
    def _weights(self) -> dict[str, float]:
        return {name: float(self._surprise_of(name).mean()) for name in self._columns}

    def _keys_of(self, name: str) -> Keys:
        if name in self._keys:
            return self._keys[name]
        keys = keys_of(self._columns[name], keep_case=True)
        if len(self._keys) < 64:
            self._keys[name] = keys
        return keys

    def _surprise_of(self, name: str) -> Values:
        if name not in self._surprise:
            self._surprise[name] = _surprise(self._columns[name], self._keys_of(name))
        return self._surprise[name]

    def is_an_input(self, join: Join, values: Values) -> bool:
        """Whether these values, one for each joined row, are a column of the test inputs."""
        own = look_up(join.rows, self._hidden.inputs.rows)
        sample = np.flatnonzero(own >= 0)[:200]
        keys = keys_of(values[sample])
        columns = [*self._columns.values(), *self._hidden.inputs.counters.values()]
        return len(sample) > 0 and any(
            (keys_of(column[own[sample]]) == keys).mean() > 0.98 for column in columns
        )

    def probes(self, names: Sequence[str]) -> list[Probe] | None:
        plain = [plain_name(name) for name in names]
        if not self.anchors and self.fits_width(len(names)):
            return None
        ids = [name for spelling in self._hidden.id_spellings for name in spelling]
        with_ids = [index for index, name in enumerate(plain) if name.endswith("id")]
        probes = [Probe({index: ids}) for index in with_ids or [0]]
        if named := [name for name in self.anchors if plain_name(name) in plain]:
            probes.append(self._probe({plain.index(plain_name(name)): name for name in named}))
        elif self.anchors and self.fits_width(len(names)):
            places = {list(self._columns).index(name): name for name in self.anchors}
            for offset in range(len(names) - len(self._columns) + 1):
                probes.append(self._probe({at + offset: name for at, name in places.items()}))
        return probes

    def _probe(self, anchors: dict[int, str]) -> Probe:
        keys = np.zeros(len(self._hidden.inputs.rows), np.int64)
        for name in anchors.values():
            keys = combine(keys, self._keys_of(name))
        return Probe({at: _spellings(self._columns[name]) for at, name in anchors.items()}, keys)

    def fits_width(self, width: int) -> bool:
        return bool(self._columns) and 0 <= width - len(self._columns) <= _MAX_EXTRA_COLUMNS


def _spellings(numbers: Values) -> list[str]:
    if not is_numeric(numbers):
        return list(numbers)
    shortest = [str(number) for number in np.unique(numbers[np.isfinite(numbers)])]
    places = max((len(text.partition(".")[2]) for text in shortest), default=0)
    padded = [f"{float(text):.{places}f}" for text in shortest]
    return list({*shortest, *padded, *(text.removesuffix(".0") for text in shortest)})


def _surprise(values: Values, keys: Keys) -> Values:
    """For each row, minus the log of the chance that another row has its value."""
    codes = codes_of(keys)
    counts = np.bincount(codes)[codes]
    surprise = np.log(len(keys) / counts)
    once = counts == 1
    if once.mean() > 0.5:  # Most values occur once, so they are rarer than this sample can show.
        surprise = np.where(counts <= 3, np.maximum(surprise, _richness(values)), surprise)
    result: Values = np.where(is_empty(values), 0, surprise).astype(np.float16)
    return result


def _richness(values: Values) -> Values | float:
    if not is_numeric(values):
        is_stamp = values[0][:4].isdigit() and values[0][4:5] == "-"
        return np.array([min(len(text) * (0.5 if is_stamp else 1.2), 40) for text in values])
    finite = np.unique(values[np.isfinite(values)].astype(np.float64))
    if len(finite) < 4:
        return 0.0
    spread = float(np.subtract(*np.percentile(finite, [75, 25])))
    steps = (10.0**-places for places in range(6))
    step = next((s for s in steps if np.allclose(finite / s, np.round(finite / s), 0, 1e-3)), 0.0)
    if step < 1:  # Keys keep about five digits of a fraction.
        step = max(step, float(np.median(np.abs(finite))) * 2**-15, 1e-30)
    return math.log(max(spread / step, 1))
