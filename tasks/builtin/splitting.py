"""Writing rows out as a task's data/, val/ and test/."""

import csv
import hashlib
import io
from collections.abc import Sequence
from pathlib import Path

Row = dict[str, str]
"""One example, as the text of its source. The answer is under "label"."""


def read_csv(text: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(text, newline="")))


def write_csv(file: Path, rows: Sequence[Row], columns: Sequence[str]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", encoding="utf-8", newline="") as text:
        writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def shuffled(rows: Sequence[Row]) -> list[Row]:
    """Ordered by a hash of the inputs alone, so the order can say nothing of the labels."""
    return sorted(rows, key=_fingerprint)


def hold_out(rows: Sequence[Row], count: int) -> tuple[list[Row], list[Row]]:
    """The rows that stay, and `count` random rows."""
    mixed = shuffled(rows)
    return mixed[count:], mixed[:count]


def write_splits(folder: Path, train: list[Row], val: list[Row], test: list[Row]) -> None:
    """Shuffle each split and give it fresh ids. A row whose inputs are held out is dropped."""
    val = _without(val, test)
    train = _without(train, val + test)
    train, val, test = _numbered("train", train), _numbered("val", val), _numbered("test", test)
    columns = list(train[0])
    write_csv(folder / "data" / "train.csv", train, columns)
    write_csv(folder / "data" / "val.csv", val, columns)
    inputs = [column for column in columns if column != "label"]
    for name, rows in (("val", val), ("test", test)):
        write_csv(folder / name / "inputs" / "test.csv", rows, inputs)
        write_csv(folder / name / "labels" / "labels.csv", rows, ["id", "label"])


def _fingerprint(row: Row) -> bytes:
    inputs = (value for column, value in row.items() if column != "label")
    return hashlib.sha256("\0".join(inputs).encode()).digest()


def _without(rows: list[Row], held_out: list[Row]) -> list[Row]:
    taken = set(map(_fingerprint, held_out))
    return [row for row in rows if _fingerprint(row) not in taken]


def _numbered(split: str, rows: list[Row]) -> list[Row]:
    return [{"id": f"{split}-{n:04}", **row} for n, row in enumerate(shuffled(rows), start=1)]
