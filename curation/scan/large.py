"""Tables and arrays of any size, read a block at a time. Only the rows that matter are kept."""

import csv
import io
import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any

import numpy as np

from curation.scan.gathering import MAX_KEPT_BYTES, Gatherer
from curation.scan.sheets import MIN_ROWS, Probe, Sheet, Sieve, sheet_of_array, sheet_of_rows
from curation.scan.text import has_header
from curation.scan.values import Values, column_of, combine, is_numeric, keys_of

BLOCK = 4 * 2**20


def read_npy(stream: IO[bytes], name: str, into: Gatherer, sieve: Sieve) -> bool:
    """False if the array holds objects, whose pickle then comes next in the stream."""
    version = np.lib.format.read_magic(stream)
    formats = np.lib.format
    read_header = (
        formats.read_array_header_1_0 if version == (1, 0) else formats.read_array_header_2_0
    )
    shape, fortran, kind = read_header(stream)
    if kind.hasobject:
        return False
    row_bytes = math.prod(shape[1:]) * kind.itemsize
    if not shape or row_bytes <= 0:
        return True
    if (fortran and len(shape) > 1) or shape[0] < MIN_ROWS:
        if row_bytes * shape[0] > MAX_KEPT_BYTES:
            raise ValueError("it is a large array that is not stored row by row")
        whole = np.frombuffer(stream.read(row_bytes * shape[0]), kind)
        whole = whole.reshape(shape, order="F" if fortran else "C")
        _add_array(whole.reshape(len(whole), -1).T if len(whole) < MIN_ROWS else whole, name, into)
        return True
    if row_bytes > BLOCK:
        return True
    while into.wants_edges or (sieve.wants_width(math.prod(shape[1:])) and not into.is_full):
        data = stream.read(BLOCK // row_bytes * row_bytes)
        if len(data) < row_bytes:
            break
        count = len(data) // row_bytes
        _add_array(
            np.frombuffer(data[: count * row_bytes], kind).reshape(count, *shape[1:]), name, into
        )
    into.total = shape[0]
    return True


def _add_array(array: np.ndarray, name: str, into: Gatherer) -> None:
    if sheet := sheet_of_array(array, name):
        into.add(sheet)


def read_delimited(
    stream: IO[bytes], lines: list[str], separator: str, into: Gatherer, sieve: Sieve
) -> None:
    """`lines` are the first few. A block is parsed in full only if a probe finds a test row."""
    import pyarrow.csv

    rows = list(csv.reader(lines, delimiter=separator))
    width = len(rows[len(rows) // 2])
    first = next(
        index for index, row in enumerate(rows) if len(row) == width and any(row[1:] or row)
    )
    named = has_header([row for row in rows[first:] if len(row) == width], sieve.known_names)
    names = [cell.strip("\ufeff ") for cell in rows[first]] if named else _numbered(width)
    for _ in range(first + named):
        stream.readline(BLOCK)
    numbered, probes = _numbered(width), sieve.probes(names)

    def parse(block: bytes, chosen: list[str], as_text: list[str]) -> Any:
        return pyarrow.csv.read_csv(
            pyarrow.py_buffer(block),
            pyarrow.csv.ReadOptions(
                column_names=numbered, use_threads=False, block_size=len(block)
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char=separator != "\t" and '"',
                newlines_in_values=True,
                invalid_row_handler=lambda _: "skip",
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=chosen,
                column_types=dict.fromkeys(as_text, pyarrow.binary()),
                timestamp_parsers=["%%"],
            ),
            memory_pool=pyarrow.system_memory_pool(),
        )

    probed = list({numbered[index] for probe in probes or () for index in probe.cells})
    for block in _blocks(stream, quoted=separator != "\t"):
        if into.is_full:
            return
        if probes is None:
            into.add(_sheet_of_arrow(parse(block, [], []), names, named))
            continue
        if into.wants_edges:
            _add_edges(parse(block, [], []), names, into)
        hits = _passing(parse(block, probed, probed), numbered, probes)
        _add_hits(hits, lambda block=block: parse(block, [], []), names, named, into)


def _numbered(width: int) -> list[str]:
    return [f"column {number}" for number in range(1, width + 1)]


def _passing(table: Any, names: list[str], probes: list[Probe]) -> np.ndarray:
    hits = np.zeros(table.num_rows, dtype=bool)
    for probe in probes:
        rows = np.arange(table.num_rows)
        for index, cells in probe.cells.items():
            column = table[names[index]]
            rows = rows[_is_among(column if len(rows) == len(hits) else column.take(rows), cells)]
        if probe.keys is not None and len(rows):
            keys = np.zeros(len(rows), np.int64)
            for index in probe.cells:
                values = column_of(table[names[index]].take(rows).to_pylist())
                keys = combine(keys, keys_of(values, keep_case=True))
            rows = rows[np.isin(keys, probe.keys)]
        hits[rows] = True
    return hits


def _is_among(column: Any, cells: list[str]) -> np.ndarray:
    import pyarrow.compute

    if _holds_numbers(column) and is_numeric(wanted := column_of(cells)):
        return np.isin(keys_of(column.to_numpy()), keys_of(wanted))
    if str(column.type) not in ("binary", "string", "large_string"):
        return np.zeros(len(column), dtype=bool)
    found = pyarrow.compute.is_in(column, value_set=pyarrow.array(cells, column.type))
    return np.asarray(found.to_numpy(zero_copy_only=False), dtype=bool)


def _add_edges(table: Any, names: list[str], into: Gatherer) -> None:
    def column(index: int) -> Values:
        cells = table.column(index)
        if _holds_numbers(cells):
            return np.asarray(cells.to_numpy())
        if "string" not in str(cells.type)[:12] or len(cells[:2000].unique()) > 1000:
            return np.zeros(0)
        encoded = cells.fill_null("").combine_chunks().dictionary_encode()
        values: Values = column_of(encoded.dictionary.to_pylist())[encoded.indices.to_numpy()]
        return values

    into.add_edges(names, column)


def _add_hits(hits: np.ndarray, whole: Any, names: list[str], named: bool, into: Gatherer) -> None:
    rows = np.flatnonzero(hits)
    if len(rows):
        into.add(_sheet_of_arrow(whole().take(rows), names, named), rows, len(hits))
    else:
        into.total += len(hits)


def _blocks(stream: IO[bytes], quoted: bool) -> Iterator[bytes]:
    """Each ends at the end of a record."""
    while block := stream.read(BLOCK):
        ending = [stream.readline(BLOCK)]
        quotes = block.count(b'"') + ending[0].count(b'"') if quoted and b'"' in block else 0
        while quotes % 2 and len(ending) < 200:
            ending.append(stream.readline(2**16))
            quotes += ending[-1].count(b'"')
        yield block + b"".join(ending)


def read_json_lines(stream: IO[bytes], into: Gatherer, sieve: Sieve) -> None:
    import pyarrow.json

    for block in _blocks(stream, quoted=False):
        options = pyarrow.json.ReadOptions(use_threads=False, block_size=len(block))
        _add_arrow(pyarrow.json.read_json(io.BytesIO(block), options).flatten(), into, sieve)
        if into.is_full:
            return


def read_parquet(file: IO[bytes], into: Gatherer, sieve: Sieve) -> None:
    import pyarrow.parquet

    parquet = pyarrow.parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
    facts = parquet.metadata
    size = sum(facts.row_group(index).total_byte_size for index in range(facts.num_row_groups))
    rows = min(facts.num_rows * BLOCK // max(size, 1), 1_000_000 // max(facts.num_columns, 1))
    for batch in parquet.iter_batches(max(rows, 1), use_threads=False):
        _add_arrow(pyarrow.Table.from_batches([batch]).flatten(), into, sieve)
        if into.is_full:
            return


def _add_arrow(table: Any, into: Gatherer, sieve: Sieve) -> None:
    names = table.column_names
    probes = sieve.probes(names)
    if probes is None or (into.total == 0 and table.nbytes < BLOCK / 2):
        into.add(_sheet_of_arrow(table, names, True))
        return
    if into.wants_edges:
        _add_edges(table, names, into)
    _add_hits(_passing(table, names, probes), lambda: table, names, True, into)


def _holds_numbers(column: Any) -> bool:
    import pyarrow

    return bool(pyarrow.types.is_integer(column.type) or pyarrow.types.is_floating(column.type))


def _sheet_of_arrow(table: Any, names: list[str], named: bool) -> Sheet:
    columns = [
        column.to_numpy() if _holds_numbers(column) else column_of(column.to_pylist())
        for column in table.columns
    ]
    return Sheet(names, columns, named)


def read_sqlite(path: Path, sieve: Sieve) -> Iterator[Gatherer]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        database.text_factory = bytes
        stored = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
        for (name,) in database.execute(stored).fetchall():
            quoted = name.decode().replace('"', '""')
            cursor = database.execute(f'SELECT * FROM "{quoted}"')
            names, into = [column[0] for column in cursor.description], Gatherer(sieve)
            while not into.is_full and (rows := cursor.fetchmany(200_000 // len(names))):
                into.add(sheet_of_rows(rows, names))
            yield into
