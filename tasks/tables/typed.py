"""Tables whose values carry their own types: JSON Lines, a JSON list, and Parquet."""

import datetime
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from tasks.errors import BadInput
from tasks.tables.table import MAX_BYTES, MAX_COLUMNS, Table, tidy
from tasks.units import show_size

MAX_CELLS = 100_000_000
_BETWEEN = re.compile(r"(?:[\s,\[\]]|(?:```|//|#)[^\n]*)*")
_STARTS_AN_OBJECT = re.compile(r'\{\s*["}]')


def _skip(text: str, position: int) -> int:
    gap = _BETWEEN.match(text, position)
    return gap.end() if gap else position


def is_json(text: str) -> bool:
    head = text[:65536]
    return _STARTS_AN_OBJECT.match(head, _skip(head, 0)) is not None


def read_json(text: str, source: str) -> Table:
    """One object for each row, whether on lines of their own or in a list."""
    columns: dict[str, list[str]] = {}
    lines: list[int] = []
    for line, row in _objects(text, source):
        for key, value in row.items():
            cells = columns.setdefault(tidy(key), [])
            cells[len(lines) :] = [""] * (len(lines) - len(cells))
            cells.append(_cell(value))
        lines.append(line)
        if len(columns) > MAX_COLUMNS or len(columns) * len(lines) > MAX_CELLS:
            raise BadInput(f"{source} has over {MAX_COLUMNS:,} keys or {MAX_CELLS:,} cells.")
    for cells in columns.values():
        cells.extend([""] * (len(lines) - len(cells)))
    return Table(source, columns, lines)


def _objects(text: str, source: str) -> Iterator[tuple[int, dict[str, Any]]]:
    decoder = json.JSONDecoder()
    line, counted, position = 1, 0, _skip(text, 0)
    while position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            row, end = decoder.raw_decode(text, position)
        except RecursionError:
            raise BadInput(f"{source}, line {line} is nested too deeply. Flatten it.") from None
        except ValueError as error:
            cause = getattr(error, "msg", "a number is too long")
            raise BadInput(f"{source}, line {line} is not JSON ({cause}). Mend it.") from None
        if not isinstance(row, dict):
            raise BadInput(f"{source}, line {line} is not a JSON object. Give one for each row.")
        yield line, row
        position = _skip(text, end)


def read_parquet(data: bytes, source: str) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        facts = file.metadata
        size = sum(facts.row_group(i).total_byte_size for i in range(facts.num_row_groups))
        if size > MAX_BYTES or facts.num_rows * facts.num_columns > MAX_CELLS:
            raise BadInput(
                f"{source} unpacks to over {show_size(MAX_BYTES)} or {MAX_CELLS:,} cells. "
                "Split a sample of it, or save it as NumPy arrays."
            )
        table = file.read()
        columns = {tidy(name): _arrow_cells(table[name]) for name in table.column_names}
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        raise BadInput(f"{source} is not a whole Parquet file ({error}). Save it again.") from None
    return Table(source, columns, list(range(1, table.num_rows + 1)))


def _arrow_cells(column: Any) -> list[str]:
    import pyarrow

    if pyarrow.types.is_float32(column.type):
        column = column.cast(pyarrow.string())  # 0.1, where Python would see 0.10000000149
    elif pyarrow.types.is_timestamp(column.type):
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    return [_cell(value) for value in column.to_pylist()]


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return tidy(value.encode(errors="replace").decode())
    if isinstance(value, bool | list | dict):
        return json.dumps(value, default=_cell)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return value.hex() if isinstance(value, bytes) else str(value)
