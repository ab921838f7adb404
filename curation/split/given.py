"""The paper's own split: from a column, folder names, row ranges or index files."""

import re
from pathlib import Path

import numpy as np

from curation.split.options import SplitOptions
from curation.split.rows import NONE, PART_NAMES, TEST, TRAIN, VAL, Parts
from tasks.errors import BadInput
from tasks.tables import Table, read_lines

_WORDS = {
    TRAIN: ("train", "training", "trn"),
    VAL: ("val", "valid", "validation", "dev", "development"),
    TEST: ("test", "testing", "tst", "holdout"),
    NONE: ("", "none", "unused", "unlabeled", "unlabelled", "extra"),
}


def part_named(name: str) -> int | None:
    """The part that a name such as `Train` or `20news-bydate-test` stands for."""
    words = set(re.split(r"[\W_]+", name.lower()))
    found = [part for part, known in _WORDS.items() if words & set(known)]
    return found[0] if len(found) == 1 else None


def parts_in_column(table: Table, column: str) -> Parts:
    parts = {}
    for cell in dict.fromkeys(table.columns[column]):
        if (part := part_named(cell)) is None:
            raise BadInput(
                f"{table.at(column, cell)} names no part. Write train, val or test, "
                "or leave the cell empty to leave the row out."
            )
        parts[cell] = part
    return np.array([parts[cell] for cell in table.columns[column]])


def parts_in_ranges(options: SplitOptions, count: int, ids: list[str] | None) -> Parts | None:
    """Where --train-rows is not given, every row that is not named trains."""
    named = {TRAIN: options.train_rows, VAL: options.val_rows, TEST: options.test_rows}
    if not any(named.values()):
        return None
    if not options.test_rows:
        raise BadInput("--train-rows and --val-rows need --test-rows, the rows to hide.")
    parts = np.full(count, NONE)
    for part, text in named.items():
        if not text:
            continue
        rows = _rows(text, f"--{PART_NAMES[part]}-rows", count, ids)
        if taken := [row for row in rows if parts[row] != NONE]:
            raise BadInput(
                f"Row {taken[0]} is in both --{PART_NAMES[parts[taken[0]]]}-rows and "
                f"--{PART_NAMES[part]}-rows. Give each row to one part. 0:10 ends at row 9."
            )
        parts[rows] = part
    return parts if options.train_rows else np.where(parts == NONE, TRAIN, parts)


def _rows(text: str, option: str, count: int, ids: list[str] | None) -> list[int]:
    if bounds := re.fullmatch(r"(-?\d{1,12})?:(-?\d{1,12})?", text.strip()):
        start, stop = (int(bound) if bound else None for bound in bounds.groups())
        rows = list(range(count)[start:stop])
        if not rows or abs(stop or 0) > count or abs(start or 0) > count:
            raise BadInput(f"{option} {text} does not fit the {count:,} rows. They count from 0.")
        return rows
    if not Path(text).is_file():
        raise BadInput(f"{option} {text} is neither a range such as 100:200 nor a file.")
    return read_index(Path(text), count, ids)


def read_index(file: Path, count: int, ids: list[str] | None = None) -> list[int]:
    """The rows that a file lists: by id where --id is given, and else by number."""
    if file.suffix == ".npy":
        try:
            array = np.load(file, allow_pickle=False).ravel()
        except (ValueError, EOFError) as error:
            raise BadInput(f"{file} is not an array of row numbers ({error}).") from None
        entries = [str(n) for n in (np.flatnonzero(array) if array.dtype == bool else array)]
    else:
        lines = read_lines(file, None, [])
        entries = [entry for line in lines for entry in re.findall(r"[^\s,;\[\]\"]+", line)]
    places = {name: row for row, name in enumerate(ids)} if ids else None
    rows = [places.get(entry) if places else _row_number(entry, count) for entry in entries]
    if None in rows[1:] or not any(row is not None for row in rows):
        entry = entries[rows.index(None, len(rows) > 1)] if rows else ""
        expected = "an id of the table" if ids else f"a row number from 0 to {count - 1}"
        raise BadInput(f"{file} lists {entry!r:.40}, which is not {expected}. Correct it.")
    if rows[0] is None and re.search(r"\d", entries[0]):
        raise BadInput(f"{file} lists {entries[0]!r:.40}, which names no row. Correct it.")
    return [row for row in rows if row is not None]


def _row_number(entry: str, count: int) -> int | None:
    try:
        number = float(entry)
    except ValueError:
        return None
    return int(number) if 0 <= number < count and number.is_integer() else None
