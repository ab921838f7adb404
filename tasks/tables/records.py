"""Cuts delimited text into records, and finds its separator."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tasks.errors import BadInput
from tasks.tables.table import MAX_BYTES, fold, tidy

SAMPLE = 200
_TITLE_LINES = 10
# In a tie the comma comes last, since it is also a decimal mark.
_SEPARATORS = ("\t", ";", "|", ",")
_NAMED = {"tab": "\t", "\\t": "\t", "space": " "}
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def read_records(
    text: str, source: str, separator: str | None, expected: Sequence[str] = ()
) -> tuple[list[Record], str]:
    """The records that are not blank, and the separator."""
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() :], separator or declared[1]
    separator = _NAMED.get(separator or "", separator) or find_separator(text, expected)
    if len(separator) != 1 or separator in '"\n\r':
        raise BadInput(f"--separator {separator!r} must be one character, or tab, or space.")
    if separator == "\t" and '"' in text and _quotes_are_text(text):
        return list(_parse(text, separator, quoted=False)), separator
    if '"' in text and separator != " ":
        _refuse_open_quote(text, source, separator)
    return list(_parse(text, separator)), separator


def usual_width(records: Sequence[Record]) -> int:
    widths = Counter(len(record.cells) for record in records[:SAMPLE])
    return max(widths, key=lambda width: (widths[width], width))


def names_all(record: Record, expected: Sequence[str]) -> bool:
    return {fold(name) for name in expected} <= {fold(cell.lstrip("#")) for cell in record.cells}


def find_separator(text: str, expected: Sequence[str] = ()) -> str:
    """The separator that gives the most records of one width."""
    head = text[: 2**20]
    scores: dict[str, tuple[bool, int]] = {}
    for separator in (*_SEPARATORS, " "):
        if separator not in head:
            continue
        records = list(itertools.islice(_parse(head, separator), SAMPLE))
        if not records or (width := usual_width(records)) < 2:
            continue
        even = [record for record in records if len(record.cells) == width]
        named = bool(expected) and any(names_all(record, expected) for record in even)
        if separator != " " or (not scores and len(even) > 0.9 * len(records)):
            scores[separator] = (named, len(even))
    return max(scores, key=scores.__getitem__, default=",")


def _parse(text: str, separator: str, quoted: bool = True) -> Iterator[Record]:
    if separator == " ":
        lines = enumerate(io.StringIO(text), 1)
        yield from (Record(number, line.split()) for number, line in lines if line.strip())
        return
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    line = 1
    for raw in reader:
        cells = [tidy(cell) for cell in raw]
        if any(cells):
            yield Record(line, cells)
        line = reader.line_num + 1


def _quotes_are_text(text: str) -> bool:
    """Many TSV files never quote, and a sentence in them may begin with a quotation mark."""
    lines = [line for line in text.split("\n") if line.strip()]
    if len({line.count("\t") for line in lines}) > 1:
        return False
    opened = (cell.strip() for line in lines for cell in line.split("\t") if cell.startswith('"'))
    return any(not cell.endswith('"') or cell.count('"') % 2 for cell in opened)


def _refuse_open_quote(text: str, source: str, separator: str) -> None:
    """A quote that is never closed would silently swallow the rows after it."""
    csv.field_size_limit(MAX_BYTES)
    unpadded = re.sub(rf'" +(?=[{re.escape(separator)}\n])', '"', text)
    reader = csv.reader(
        io.StringIO(unpadded), delimiter=separator, skipinitialspace=True, strict=True
    )
    while True:
        line = reader.line_num + 1
        try:
            if next(reader, None) is None:
                return
        except csv.Error:
            lone = unpadded.split("\n", _TITLE_LINES)[min(line, _TITLE_LINES) - 1].rstrip(separator)
            if reader.line_num == line <= _TITLE_LINES and separator not in lone:
                continue
            raise BadInput(
                f"{source}, line {line}: a cell opens a quotation mark and does not end with one. "
                'Put the whole cell in quotes, and write each quote inside it as "".'
            ) from None
