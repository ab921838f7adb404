"""What every reader of the scan produces: columns of values, and the place they came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

import numpy as np

from curation.scan.values import Indices, Keys, Values, column_of

MIN_ROWS = 3
MAX_WIDTH = 4096
_MAX_DEPTH = 24
_LIST_ENDS = 64
_MANY = 200


@dataclass(frozen=True)
class Place:
    path: str
    """The file on disk, relative to the task folder or to site-packages."""
    inner: tuple[str, ...] = ()
    via: Literal["package", "git_history", "archive", "notebook"] | None = None

    def __str__(self) -> str:
        whole = "!".join([self.path, *self.inner]).encode(errors="replace").decode()
        return f"site-packages/{whole}" if self.via == "package" else whole

    def inside(self, name: str, via: Literal["git_history", "archive", "notebook"]) -> "Place":
        outer_stays = self.via in ("package", "git_history")
        inner = (*self.inner, name) if name else self.inner
        return replace(self, inner=inner, via=self.via if outer_stays else via)

    @property
    def name(self) -> str:
        return (self.inner[-1] if self.inner else self.path).rpartition("/")[2]


@dataclass
class Sheet:
    names: list[str]
    columns: list[Values]
    is_named: bool = False
    """Whether the names are the source's own."""
    positions: Indices | None = None
    """Where only some rows of a large source were kept: which ones."""
    total: int = 0
    """The rows of the source."""
    tokens: bool = field(default=False, kw_only=True)
    """Picked out of free text, so its length means nothing."""

    def __post_init__(self) -> None:
        self.total = self.total or len(self)

    def __len__(self) -> int:
        return len(self.columns[0])


@dataclass(frozen=True)
class Probe:
    """A cheap test that a row of a large table may be a test row."""

    cells: dict[int, list[str]]
    """For each of some columns, what the row must have there."""
    keys: Keys | None = None
    """The combinations of those cells that test rows have."""


class Sieve(Protocol):
    """Says which rows of a large source are worth keeping."""

    keeps_all: bool
    known_names: set[str]
    """Names by which to know a header, in small letters."""

    def probes(self, names: Sequence[str]) -> list[Probe] | None:
        """A row is worth a look if it passes one. None if every row needs a look."""

    def wants_width(self, width: int) -> bool: ...

    def keep(self, sheet: Sheet) -> Indices: ...


def sheet_of_array(array: np.ndarray, name: str) -> Sheet | None:
    if array.ndim == 0 or array.size == 0:
        return None
    if array.dtype.names:
        flat = [field for field in array.dtype.names if array[field].ndim == 1]
        return Sheet(flat, [_values(array[field]) for field in flat], True) if flat else None
    matrix = array.reshape(len(array), -1)
    chosen = range(0, matrix.shape[1], matrix.shape[1] // MAX_WIDTH + 1)
    names = [name] if matrix.shape[1] == 1 else [f"{name}[{index}]" for index in chosen]
    return Sheet(names, [_values(matrix[:, index]) for index in chosen])


def _values(vector: np.ndarray) -> Values:
    if vector.dtype.kind in "iuf":
        return vector
    return vector.astype(np.uint8) if vector.dtype == bool else column_of(_scalars(vector.tolist()))


def sheet_of_rows(rows: Sequence[Sequence[Any]], names: list[str] | None = None) -> Sheet:
    columns = [column_of(cells) for cells in zip(*rows, strict=True)]
    numbered = [f"column {number}" for number in range(1, len(columns) + 1)]
    return Sheet(names or numbered, columns, is_named=bool(names))


def sheets_in(value: Any, name: str = "", depth: int = 0) -> Iterator[Sheet]:
    """Every table and list in nested data, such as JSON or the contents of a pickle."""
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, np.ndarray):
        yield from _of_array(value, name)
    elif isinstance(value, dict):
        yield from _of_mapping(value, name, depth)
    elif isinstance(value, list) and value:
        yield from _of_list(value, name, depth)


def _of_array(array: np.ndarray, name: str) -> Iterator[Sheet]:
    # pandas keeps a frame's columns as the rows of a block
    sideways = array.ndim == 2 and array.shape[0] * 2 < array.shape[1] and array.shape[0] <= 200
    for matrix in (array, array.T) if sideways else (array,):
        if matrix.ndim and len(matrix) >= MIN_ROWS and (sheet := sheet_of_array(matrix, name)):
            yield sheet


def _of_mapping(mapping: dict[Any, Any], name: str, depth: int) -> Iterator[Sheet]:
    items = list(mapping.values())
    are_rows = len(items) >= 8 and _alike(items)
    if are_rows:
        yield _of_records([{"key": key, **_flat(item)} for key, item in mapping.items()])
    if len(items) >= 2 and all(isinstance(item, list) and _all_scalar(item) for item in items):
        pairs = [(element, key) for key, item in mapping.items() for element in item]
        if len(pairs) >= MIN_ROWS:  # such as {"cat": [ids], "dog": [ids]}
            yield sheet_of_rows(pairs, ["member", "key"])
    for key, item in mapping.items():
        if len(items) <= _MANY or (not are_rows and _is_large(item)):
            yield from sheets_in(item, str(key), depth + 1)


def _of_list(items: list[Any], name: str, depth: int) -> Iterator[Sheet]:
    if _all_scalar(items):
        if len(items) >= MIN_ROWS:
            yield Sheet([name or "the list"], [column_of(items)])
        return
    if len(items) >= MIN_ROWS and _alike(items):
        sheet = _of_records([_flat(item) for item in items])
        sheet.is_named = isinstance(items[0], dict)
        yield sheet
    are_rows = len(items) > _MANY and _alike(items) and not isinstance(items[0], dict)
    for item in () if are_rows else items:
        if len(items) <= _MANY or _is_large(item):
            yield from sheets_in(item, name, depth + 1)


def _is_large(item: Any) -> bool:
    """Among many items, such as a graph's lists of neighbours, only these get a look each."""
    return (isinstance(item, dict) or _is_sequence(item)) and len(item) > _MANY


def _alike(items: list[Any]) -> bool:
    if _all_scalar(items) or all(isinstance(item, dict) and item for item in items):
        return True
    lengths = {len(item) if _is_sequence(item) else 0 for item in items}
    return len(lengths) == 1 and 0 not in lengths


def _is_sequence(item: Any) -> bool:
    return isinstance(item, list) or (isinstance(item, np.ndarray) and item.ndim > 0)


def _all_scalar(items: list[Any]) -> bool:
    return not any(isinstance(item, list | dict | np.ndarray) for item in items)


def _scalars(items: list[Any]) -> list[Any]:
    return [None if isinstance(item, list | dict | np.ndarray) else item for item in items]


def _flat(item: Any, name: str = "", depth: int = 0) -> dict[str, Any]:
    """A record's fields. Of a long list, both ends."""
    if isinstance(item, np.ndarray):
        item = item.ravel()[:MAX_WIDTH].tolist() if item.ndim else item.item()
    if isinstance(item, dict):
        children = [(f"{name}.{key}".lstrip("."), child) for key, child in item.items()]
    elif isinstance(item, list):
        ends = _LIST_ENDS if name and depth else MAX_WIDTH
        places = [*range(min(len(item), ends)), *range(max(ends - len(item), -ends), 0)]
        children = [(f"{name}[{place}]", item[place]) for place in places]
    else:
        return {name or "value": item}
    fields: dict[str, Any] = {}
    for child_name, child in children[:MAX_WIDTH] if depth < 4 else ():
        fields |= _flat(child, child_name, depth + 1)
    return fields


def _of_records(records: list[dict[str, Any]]) -> Sheet:
    names = list(dict.fromkeys(key for record in records[:100] for key in record))[:MAX_WIDTH]
    names = names[: max(8, 2_000_000 // len(records))] or ["value"]
    columns = [column_of([record.get(name) for record in records]) for name in names]
    return Sheet(names, columns, is_named=True)


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())
