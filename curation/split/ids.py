"""The ids of the rows, and the order in which they are shown."""

import hashlib
import random
from dataclasses import dataclass
from typing import Literal

import numpy as np

from curation.scan.agreement import Labels
from curation.scan.naming import name_signal
from curation.scan.values import Indices, column_of
from curation.split.options import SplitOptions
from curation.split.rows import NONE, TEST, Parts, Rows
from curation.split.units import canonical, identifier_columns

_MAX_JUDGED = 50_000


@dataclass(frozen=True)
class Naming:
    ids: list[str]
    how: Literal["kept", "replaced", "new"]
    ranks: Indices
    """Each row's place in a shuffled order."""


def name_rows(rows: Rows, parts: Parts, options: SplitOptions, are_classes: bool) -> Naming:
    ranks = _secret_ranks(rows.labels, options.seed)
    fresh = [str(rank) for rank in ranks]
    judged = not options.keep_ids and not rows.graph
    for name in identifier_columns(rows) if judged else []:
        if name in (options.time, options.group):
            continue
        if signal := _signal(rows.columns[name], rows, parts, are_classes):
            del rows.columns[name]
            rows.notes.append(f"Left out the column {name}, which only names the rows: {signal}.")
    if rows.ids is None:
        return Naming(fresh, "new", ranks)
    if judged and (signal := _signal(rows.ids, rows, parts, are_classes)):
        rows.notes.append(
            f"Replaced the ids, because they predict the label: {signal}. "
            "test/labels/source.csv has the old ones, and --keep-ids keeps them."
        )
        return Naming([f"r{rank}" for rank in ranks], "replaced", ranks)
    return Naming(rows.ids, "kept", ranks)


def _secret_ranks(labels: list[str], seed: int) -> Indices:
    """The labels seed the shuffle too. With the seed alone, an agent could undo it."""
    secret = hashlib.sha256("\n".join([str(seed), *map(canonical, labels)]).encode()).digest()
    ranks = list(range(len(labels)))
    random.Random(secret).shuffle(ranks)
    return np.array(ranks)


def _signal(names: list[str], rows: Rows, parts: Parts, are_classes: bool) -> str | None:
    """Tries the test rows, then all rows, which show a pattern that a few would hide."""
    for chosen in (np.flatnonzero(parts == TEST), np.flatnonzero(parts != NONE)):
        sample = chosen[:: len(chosen) // _MAX_JUDGED + 1].tolist()
        labels = Labels.of(column_of([rows.labels[row] for row in sample]), are_classes)
        groups = {"group": column_of([rows.groups[row] for row in sample])} if rows.groups else {}
        timed = rows.times is not None
        if found := name_signal([names[row] for row in sample], labels, groups, timed):
            return found
    return None
