"""What the scan looks for: the hidden labels, with their ids, inputs and likely orders."""

import csv
import json
import re
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np

from curation.scan.agreement import Labels
from curation.scan.blobs import Blob
from curation.scan.naming import only_names_rows
from curation.scan.reading import read_file
from curation.scan.sheets import Place, Sheet, plain_name
from curation.scan.values import Indices, Keys, Values, column_of, keys_of, look_up, natural_order
from tasks.answers import InvalidAnswers, read_answers
from tasks.errors import BadInput
from tasks.tree import walk

_TABLES = (".csv", ".tsv", ".jsonl", ".json", ".parquet", ".gz", ".npz", ".npy", ".txt", ".pkl")
_MAX_TABLES = 8
_PARTS = re.compile(r"train|val|dev", re.IGNORECASE)


@dataclass
class Examples:
    """Rows of inputs, with their labels."""

    rows: Indices
    labels: Labels
    columns: dict[str, Values] = field(default_factory=dict)
    counters: dict[str, Values] = field(default_factory=dict)
    """Columns that only name the rows."""
    sources: dict[str, str] = field(default_factory=dict)
    """For each column, its file."""


@dataclass
class Hidden:
    ids: list[str]
    labels: Labels
    inputs: Examples
    source_ids: list[str] = field(default_factory=list)
    source_rows: Indices | None = None
    source_length: int = 0
    files: dict[str, int] = field(default_factory=dict)
    """For each file that the inputs name, its row."""
    known: list[Examples] = field(default_factory=list)
    """The train and validation rows."""
    shown: dict[str, Examples] = field(default_factory=dict)
    """Each table that lists the test rows for the agent, in its own order."""

    @property
    def id_spellings(self) -> list[list[str]]:
        differ = any(self.source_ids) and self.source_ids != self.ids
        return [self.ids, self.source_ids] if differ else [self.ids]

    @cached_property
    def id_keys(self) -> list[Keys]:
        return [keys_of(column_of(ids)) for ids in self.id_spellings]

    @cached_property
    def orders(self) -> list[Indices]:
        """The orders that a bare list of the labels may be in."""
        found = [np.arange(len(self.ids)), natural_order(self.ids), np.argsort(self.ids)]
        if len(self.inputs.rows) == len(self.ids):
            found.append(self.inputs.rows)
        if self.source_rows is not None:
            found.append(np.argsort(self.source_rows))
        return list({order.tobytes(): order for order in found}.values())

    @cached_property
    def indices(self) -> list[Indices]:
        """The places that the rows may have in a list of all the data set's labels."""
        found = [] if self.source_rows is None else [self.source_rows]
        for ids in (self.ids, self.source_ids):
            numbers = [re.fullmatch(r"\D*([0-9]{1,9})", name) for name in ids]
            if ids and all(numbers):
                places = np.array([int(number[1]) for number in numbers if number])
                found += [places, places - 1]
        return list({places.tobytes(): places for places in found}.values())


class _Collector:
    """Receives a file's tables whole, up to the readers' limit."""

    keeps_all, wants_lines = True, False

    def __init__(self) -> None:
        self.known_names = {"id"}
        self.sheets: list[Sheet] = []
        self.skipped: list[str] = []

    def probes(self, names: Sequence[str]) -> None:
        return None

    def wants_width(self, width: int) -> bool:
        return True

    def keep(self, sheet: Sheet) -> Indices:
        return np.arange(len(sheet))

    def on_sheet(self, place: Place, sheet: Sheet) -> None:
        self.sheets = sorted([*self.sheets, sheet], key=lambda each: -each.total)[:_MAX_TABLES]

    def on_skip(self, place: Place, why: str) -> None:
        self.skipped.append(why)

    def on_file(self, blob: Blob) -> None: ...

    def on_text(self, place: Place, content: str, is_table: bool) -> None: ...

    def on_bytes(self, place: Place, stream: IO[bytes]) -> None: ...


def _sheets(file: Path) -> list[Sheet]:
    collector = _Collector()
    read_file(file, Place(file.name), collector)
    return collector.sheets


def _tables_in(folder: Path) -> list[Path]:
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    tables = [f for f in files if f.suffix.lower() in _TABLES and stat.S_ISREG(f.lstat().st_mode)]
    suffixes = [file.suffix for file in tables]
    return [file for file in tables if suffixes.count(file.suffix) <= 4 * _MAX_TABLES]


def load_hidden(folder: Path, are_classes: bool | None, shape: str) -> list[Hidden]:
    """The test labels, then any spare labels. Empty if test/labels/ holds no table of labels."""
    ids, values = _read_labels(folder / "test" / "labels")
    if not ids:
        return []
    labels = Labels.of(values, are_classes)
    hidden = Hidden(ids, labels, Examples(np.arange(len(ids)), labels))
    spare = _read_origins(folder / "test" / "labels" / "source.csv", hidden)
    _load_inputs(folder, folder / "test" / "inputs", hidden)
    if shape == "labels" and not hidden.inputs.columns:
        _load_inputs(folder, folder / "data", hidden, only_features=True)
    hidden.known = [
        known
        for file in _tables_in(folder / "data")[: 2 * _MAX_TABLES]
        if _PARTS.search(file.name) and (known := _labelled(file, hidden))
    ][:2]
    return [hidden, *spare]


def _read_labels(folder: Path) -> tuple[list[str], Values]:
    if not folder.is_dir():
        raise BadInput(f"{folder} is missing. Give a task folder whose data is split already.")
    try:
        by_id = read_answers(folder / "labels.csv", "label").by_id
        return list(by_id), column_of([_first_number(label) for label in by_id.values()])
    except InvalidAnswers:
        pass  # A task with its own scorer may keep its labels in any form.
    for file in _tables_in(folder):
        for sheet in _sheets(file)[:1]:
            names = sheet.columns[0] if len(sheet.columns) > 1 else range(len(sheet))
            ids = [str(name).removesuffix(".0") for name in names]
            if len(set(ids)) == len(ids) and file.name != "source.csv":
                return ids, sheet.columns[-1]
    return [], np.zeros(0)


def _first_number(label: str) -> object:
    """A horizon stands for its first step."""
    match = re.match(r"\[+\s*(-?[\d.]+(?:[eE][-+]?\d+)?)\s*[,\]]", label)
    return json.loads(match[1]) if match and "." in label else label


def _read_origins(file: Path, hidden: Hidden) -> list[Hidden]:
    if not file.is_file():
        return []
    with file.open(encoding="utf-8", errors="replace", newline="") as text:
        wanted = set(hidden.ids)
        lines, count = {}, 0
        for count, line in enumerate(csv.DictReader(text, restval=""), 1):  # noqa: B007
            if line.get("row", "").isdecimal() and (
                line.get("id") in wanted or line.get("spare_label")
            ):
                lines[line["id"]] = line
    if not wanted <= set(lines):
        return []
    spare_ids = [name for name in lines if name not in wanted]
    found = [hidden]
    if spare_ids:
        values = column_of([lines[name]["spare_label"] for name in spare_ids])
        labels = Labels.of(values, hidden.labels.are_classes)
        found.append(Hidden(spare_ids, labels, Examples(np.arange(len(labels)), labels)))
    for each in found:
        each.source_rows = np.array([int(lines[name]["row"]) for name in each.ids])
        each.source_ids = [lines[name].get("source_id", "") for name in each.ids]
        each.source_length = count
    return found[1:]


def _load_inputs(task: Path, folder: Path, hidden: Hidden, only_features: bool = False) -> None:
    """Takes the table that has the ids, and the arrays that lie beside it with as many rows."""
    files = [f for f in _tables_in(folder) if not only_features or not _PARTS.search(f.name)]
    if only_features:
        files = sorted(files, key=lambda file: "feature" not in file.name)[:2]
    sheets = [(file, sheet) for file in files[:_MAX_TABLES] for sheet in _sheets(file)]
    keyed = [(file, sheet, found) for file, sheet in sheets if (found := _by_id(sheet, hidden))]
    if keyed:
        main_file, main, (rows, places) = max(keyed, key=lambda entry: len(entry[1].columns))
    elif whole := [entry for entry in sheets if len(entry[1]) == len(hidden.ids)]:
        (main_file, main), rows = whole[0], np.arange(len(hidden.ids))
        places = rows
    else:
        return
    inputs = Examples(rows, hidden.labels.take(rows))
    for file, sheet in sheets:
        beside = file.suffix in (".npz", ".npy", ".pkl") and sheet.total == main.total
        if sheet is not main and not (
            beside and (file.stem == main_file.stem or not only_features)
        ):
            continue
        if len(sheet) <= places.max():  # A large array was read only in part.
            kept = places < len(sheet)
            rows, places = rows[kept], places[kept]
            columns = {name: values[kept] for name, values in inputs.columns.items()}
            inputs = Examples(rows, hidden.labels.take(rows), columns, sources=inputs.sources)
        for name, values in zip(sheet.names, sheet.columns, strict=True):
            if plain_name(name) != "id" and not _take_files(
                folder, task, values[places], rows, hidden
            ):
                inputs.columns[name] = values[places]
                inputs.sources[name] = str(file.relative_to(task))
    for name, values in list(inputs.columns.items())[:200]:
        if "[" not in name and only_names_rows(name, _spelled(values)):
            inputs.counters[name] = inputs.columns.pop(name)
    if len(rows):
        hidden.inputs = hidden.shown[str(main_file.relative_to(task))] = inputs


def _spelled(values: Values) -> list[str]:
    return [str(value).removesuffix(".0") for value in values.tolist()]


def _by_id(sheet: Sheet, hidden: Hidden) -> tuple[Indices, Indices] | None:
    """The test rows that the sheet has, in its order, and their places in it."""
    named = [index for index, name in enumerate(sheet.names) if plain_name(name) == "id"]
    for index in named or [0]:
        rows = look_up(keys_of(sheet.columns[index]), hidden.id_keys[0])
        places = np.flatnonzero(rows >= 0)
        if len(set(rows[places])) == len(places) >= 0.9 * min(len(sheet), len(hidden.ids)):
            return rows[places], places
    return None


def _take_files(folder: Path, task: Path, values: Values, rows: Indices, hidden: Hidden) -> bool:
    """Whether this column names files. The files are then the inputs, and not their names."""
    if values.dtype != object or not re.fullmatch(r"[^\s]{1,200}\.\w{1,5}|.*/\d+", values[0]):
        return False
    files = {}
    for path, mode in walk(folder):
        if stat.S_ISREG(mode):
            name = str(path.relative_to(task))
            files[path.name.lower()] = files[str(path.relative_to(folder)).lower()] = name
    found = {
        files[name]: int(row)
        for name, row in zip(map(str.lower, values), rows, strict=True)
        if name in files
    }
    hidden.files |= found
    return bool(found)


def _labelled(file: Path, hidden: Hidden) -> Examples | None:
    """A table whose one column of labels the test inputs lack."""
    for sheet in _sheets(file)[:1] if file.suffix not in (".npz", ".npy", ".pkl") else []:
        columns = dict(zip(sheet.names, sheet.columns, strict=True))
        others = [name for name in columns if name not in hidden.inputs.sources and name != "id"]
        alike = [name for name in others if _could_be_labels(columns[name], hidden.labels)]
        if sheet.is_named and alike:
            name = max(
                alike,
                key=lambda name: (plain_name(name) in ("label", "target", "y"), alike.index(name)),
            )
            labels = Labels(columns.pop(name), hidden.labels.are_classes)
            return Examples(np.arange(len(labels)), labels, columns)
    return None


def _could_be_labels(values: Values, labels: Labels) -> bool:
    if labels.are_classes:
        return bool(np.isin(keys_of(values), labels.keys).mean() > 0.7)
    return values.dtype != object and bool(np.isfinite(values).all())
