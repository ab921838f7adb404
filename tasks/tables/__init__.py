"""The one reader of tables as people save them: CSV, TSV, JSON Lines and Parquet."""

import gzip
import zlib
from collections.abc import Sequence
from pathlib import Path

from tasks.errors import BadInput
from tasks.tables.dates import normalise_dates
from tasks.tables.decoding import decode
from tasks.tables.layout import lay_out
from tasks.tables.numbers import normalise_numbers
from tasks.tables.options import ReadOptions
from tasks.tables.records import read_records
from tasks.tables.table import MAX_BYTES, Table
from tasks.tables.typed import is_json, read_json, read_parquet
from tasks.units import show_size

__all__ = ["ReadOptions", "Table", "read_lines", "read_table"]

_NOT_TABLES = {
    b"PK\x03\x04": "a workbook or a zip archive. Save the sheet as CSV, or unpack the archive",
    b"\xd0\xcf\x11\xe0": "a workbook. Save the sheet as CSV",
    b"%PDF": "a PDF. Give the table as CSV",
    b"SQLite format": "an SQLite database. Export the table as CSV",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`",
}


def read_table(
    path: Path,
    options: ReadOptions | None = None,
    *,
    expected: Sequence[str] = (),
    verbatim: Sequence[str] = (),
) -> Table:
    """Read a table, with its numbers and dates each in one spelling. Raises BadInput.

    `expected` names columns that the header has, which helps to find it under a title.
    Cells in the `verbatim` columns are names, and are never read as numbers or dates.
    """
    options = options or ReadOptions()
    source, data = path.name, _read_bytes(path)
    notes: list[str] = []
    separator = ""
    if data.startswith(b"PAR1"):
        table = read_parquet(data, source)
    elif is_json(text := decode(data, source, options.encoding, notes)):
        table = read_json(text, source)
    else:
        records, separator = read_records(text, source, options.separator, expected)
        table = lay_out(records, source, options, expected)
    if not table.columns or not table.lines:
        raise BadInput(f"{source} has no rows. Export the table again.")
    table.notes[:0] = notes
    kept = {table.find(name) for name in verbatim}
    names = [name for name in table.columns if name not in kept]
    dates = normalise_dates(table, names, options.dates)
    others = [name for name in names if name not in dates]
    normalise_numbers(table, others, separator, options.decimal)
    return table


def read_lines(path: Path, encoding: str | None, notes: list[str]) -> list[str]:
    """The lines of a text file. Blank ones count, except at the end."""
    return decode(_read_bytes(path), path.name, encoding, notes).rstrip("\n").split("\n")


def _read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise BadInput(f"{path} is not a file. Check the path.")
    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
    data = b""
    if path.stat().st_size <= MAX_BYTES:
        try:
            data = _gunzip(path) if packed else path.read_bytes()
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise BadInput(f"{path} is not a whole gzip file ({error}). Fetch it again.") from None
    if max(len(data), path.stat().st_size) > MAX_BYTES:
        raise BadInput(
            f"{path} holds over {show_size(MAX_BYTES)}, the limit for a table. "
            "Split a sample of it, or save it as NumPy arrays."
        )
    for magic, what in _NOT_TABLES.items():
        if data.startswith(magic):
            raise BadInput(f"{path} is {what}.")
    return data


def _gunzip(path: Path) -> bytes:
    with gzip.open(path) as file:
        return file.read(MAX_BYTES + 1)
