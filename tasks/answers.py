"""Reading labels.csv and predictions.csv. The second is written by code that nobody trusts."""

import csv
import errno
import os
import stat
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from tasks.units import show_size

MAX_FILE = 2**30
MAX_LINE = 2**20


class InvalidAnswers(ValueError):
    """A file of labels or predictions cannot be scored. The text goes on from the file's name."""


@dataclass(frozen=True)
class Answers:
    by_id: dict[str, str]
    """In the order of the file."""
    size: int


def read_answers(file: Path, column: str, limit: int = MAX_FILE) -> Answers:
    """Read a CSV file of `id` and `column`, of at most `limit` bytes."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    try:
        with _open_plain_file(file) as text:
            size = os.fstat(text.fileno()).st_size
            if size > limit:
                raise InvalidAnswers(f"is {show_size(size)}, over the limit of {show_size(limit)}.")
            return Answers(_read_rows(text, column), size)
    except UnicodeDecodeError:
        raise InvalidAnswers("is not UTF-8 text. Write it as plain CSV.") from None
    except csv.Error as error:
        raise InvalidAnswers(f"is not valid CSV: {error}.") from None
    except FileNotFoundError:
        raise InvalidAnswers("is missing.") from None
    except OSError as error:
        raise InvalidAnswers(f"cannot be read: {error.strerror}.") from None


def in_order_of(labels: Answers, predictions: Answers) -> list[str]:
    """The prediction for each label, joined by id."""
    missing = [key for key in labels.by_id if key not in predictions.by_id]
    extra = [key for key in predictions.by_id if key not in labels.by_id]
    faults = [
        _count_ids(ids, kind) for ids, kind in ((missing, "missing"), (extra, "extra")) if ids
    ]
    if faults:
        raise InvalidAnswers(f"has {' and '.join(faults)}. Give each input's id exactly once.")
    return [predictions.by_id[key] for key in labels.by_id]


def _open_plain_file(file: Path) -> TextIO:
    """Follows no link, in the file's place or its folder's, and never waits on a pipe."""
    try:
        folder = os.open(file.parent, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            handle = os.open(file.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        finally:
            os.close(folder)
    except OSError as error:
        if error.errno in (errno.ELOOP, errno.ENOTDIR):
            raise InvalidAnswers(
                "is a symbolic link, or is not in a real folder. Write a plain file."
            ) from None
        raise
    if not stat.S_ISREG(os.fstat(handle).st_mode):
        os.close(handle)
        raise InvalidAnswers("is a folder, a pipe or a device. Write a plain file.")
    return os.fdopen(handle, encoding="utf-8-sig", newline="")


def _bounded_lines(text: TextIO) -> Iterator[str]:
    while line := text.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise InvalidAnswers(f"has a line over the limit of {show_size(MAX_LINE)}.")
        if "\0" in line:
            raise InvalidAnswers("holds binary data. Write it as plain CSV in UTF-8.")
        yield line


def _read_rows(text: TextIO, column: str) -> dict[str, str]:
    reader = csv.reader(_bounded_lines(text), strict=True, skipinitialspace=True)
    header = [name.strip() for name in next(filter(None, reader), [])]
    if sorted(header) != sorted(["id", column]):
        found = f"starts with {','.join(header)!r:.60}" if header else "is empty"
        raise InvalidAnswers(f"{found}. Its header must be id,{column}.")
    at_id, at_answer = header.index("id"), header.index(column)
    by_id: dict[str, str] = {}
    repeated: dict[str, None] = {}
    for row in reader:
        if len(row) == 2 and (key := row[at_id].strip()):
            if key in by_id:
                repeated[key] = None
            by_id[key] = row[at_answer].strip()
        elif not "".join(row).strip():
            continue
        elif len(row) == 2:
            raise InvalidAnswers(f"has no id on line {reader.line_num}.")
        else:
            raise InvalidAnswers(
                f"needs 2 fields on line {reader.line_num}, and has {len(row)}. "
                "Put quotes round a value that holds commas."
            )
    if repeated:
        raise InvalidAnswers(f"has {_count_ids(repeated, 'repeated')}. Give each id exactly once.")
    if not by_id:
        raise InvalidAnswers("has no rows below its header.")
    return by_id


def _count_ids(ids: Collection[str], kind: str) -> str:
    examples = ", ".join(repr(key[:30]) for key in islice(ids, 3))
    more = ", ..." if len(ids) > 3 else ""
    return f"{len(ids):,} {kind} id{'s' if len(ids) > 1 else ''} ({examples}{more})"
