"""The rows of the given data files: which split each is in, and which values single one out."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from audit.flow import names
from audit.work.kinds import is_prose
from audit.work.paths import matches
from audit.work.tree import MAX_TEXT

if TYPE_CHECKING:
    from audit.work.case import Case

MAX_FILES = 20
MIN_ROWS = 20
MAX_USES = 3
"""A value that the data holds more often is a category or a word, and names no row."""
DISTINCT = 0.85
_HELD_OUT = {"eval", "evaluation", "holdout", "heldout", "held", "blind", "unseen", "hidden"}
_HELD_OUT |= {"final", "exam", "quiz", "leaderboard"}
_FITTED = {"fit", "labelled", "labeled", "learn"}
_TUNED = {"tune", "tuning", "devel", "development"}
_JSON_VALUE = re.compile(r':\s*(?:"([^"]*)"|([\w.-]+))')
WORD = re.compile(r"\w+(?:[./-]\w+)*")


def split_by_name(name: str) -> str | None:
    """As `names.split_of`, with the rarer names that splits go by."""
    words = names.words(name)
    rarer = (("train", _FITTED), ("val", _TUNED), ("test", _HELD_OUT))
    return names.split_of(name) or next((split for split, own in rarer if words & own), None)


def cells(line: str) -> list[str]:
    """A row's values, in lower case."""
    if line.startswith("{"):
        return [(text or number).lower() for text, number in _JSON_VALUE.findall(line)]
    mark = next((mark for mark in "\t;,|" if mark in line), None)
    parts = line.split(mark) if mark else [line, *line.split()]
    return [part.strip().strip('"').lower() for part in parts]


@dataclass(frozen=True)
class Key:
    """A column of ids, names or texts."""

    path: str
    splits: dict[str, str | None]
    """The split of the row that each value singles out."""


class Rows:
    def __init__(self, case: Case) -> None:
        self.case = case
        globs = [*case.evidence.data, *case.evidence.hidden]
        inputs = case.programs.given_inputs - case.programs.given_outputs
        self.files = [
            path
            for path in case.before.files
            if (matches(path, globs) if globs else path in inputs)
            and not is_prose(path)
            and not path.endswith((".py", ".sh"))
        ]

    def split(self, path: str) -> str | None:
        """None where the file may hold any split."""
        if split := names.split_of(path.rpartition("/")[2]) or names.split_of(path):
            return split
        if split := self.case.programs.splits.get(f"file {path}"):
            # The only data file holds the test rows too, whatever was first cut from it.
            return None if self.files == [path] and split != "test" else split
        split = split_by_name(path.rpartition("/")[2])
        if split == "test":
            return "val" if self._has_test_file else split
        return "test" if not split and path in self._named_for_claim else split

    @cached_property
    def _has_test_file(self) -> bool:
        return any(names.split_of(path) == "test" for path in self.files)

    @cached_property
    def _named_for_claim(self) -> set[str]:
        """Of several like files, the one that the claim's line and its command both name."""
        stems = {path: path.rpartition("/")[2].partition(".")[0] for path in self.files}
        found = {
            path
            for figure in self.case.figures.claim_lines[-1:]
            for path, stem in stems.items()
            if stem in WORD.findall(figure.line) and stem in WORD.findall(figure.step.command)
        }
        return found if len(found) == 1 < len(stems) else set()

    @cached_property
    def tables(self) -> dict[str, list[list[str]]]:
        sizes = [min(self.case.before.files[path].st_size, MAX_TEXT) for path in self.files]
        paths = self.files if len(sizes) <= MAX_FILES and sum(sizes) <= 3 * MAX_TEXT else []
        texts = {path: self.case.before.text(path) or "" for path in paths}
        return {
            path: [cells(line) for line in text.split("\n") if line]
            for path, text in texts.items()
            if text.strip()
        }

    @cached_property
    def uses(self) -> Counter[str]:
        """How many rows hold each value or word."""
        rows = (row for table in self.tables.values() for row in table)
        return Counter(word for row in rows for word in {*row, *WORD.findall(" ".join(row))})

    def split_of_row(self, row: list[str]) -> str | None:
        named = {split_by_name(cell) for cell in row if cell.isalpha()} - {None}
        return named.pop() if len(named) == 1 else None

    @cached_property
    def keys(self) -> list[Key]:
        """A value that stands in files of several splits counts for the one that is not test."""
        found = [key for path in self.tables for key in self._keys(path)]
        seen = {
            value
            for key in found
            for value, split in key.splits.items()
            if split in ("train", "val")
        }
        return [
            Key(key.path, {v: "train" if v in seen else s for v, s in key.splits.items()})
            for key in found
        ]

    def _keys(self, path: str) -> list[Key]:
        table, split = self.tables[path], self.split(path)
        columns: dict[int, dict[str, str | None]] = defaultdict(dict)
        for row in table if len(table) >= MIN_ROWS else ():
            own = split or self.split_of_row(row)
            for index, cell in enumerate(row):
                columns[index][cell] = own
        return [
            Key(path, {v: s for v, s in column.items() if self.uses[v] <= MAX_USES})
            for column in columns.values()
            if len(column) >= DISTINCT * len(table)
        ]
