"""Cuts a data set into train, validation and hidden test parts."""

from collections import Counter
from pathlib import Path

import numpy as np

from curation.scan.agreement import FEW_CLASSES
from curation.split import from_arrays, from_folder, from_table, planetoid
from curation.split.assign import assign
from curation.split.ids import name_rows
from curation.split.options import SplitOptions, SplitResult
from curation.split.publishing import entries, publish, staging
from curation.split.record import recorded_split
from curation.split.rows import NONE, PART_NAMES, TEST, TRAIN, VAL, Parts, Rows
from curation.split.stream import split_stream
from curation.split.writing import write_split
from tasks.errors import BadInput
from tasks.tables import read_table
from tasks.tables.numbers import PLAIN

__all__ = ["SplitOptions", "SplitResult", "describe_source", "recorded_split", "split"]

_MAX_LISTED_CLASSES = 100
_FOR_TABLES = ("id", "time", "split_column", "test_file", "val_file", "drop", "attach", "files")
_FOR_STREAMS = ("window", "horizon", "stride", "scale")
_BY_RANGE = ("train_rows", "val_rows", "test_rows")


def split(options: SplitOptions, out: Path, *, replace: bool = False) -> SplitResult:
    """Write data/, val/, test/ and split.json into `out`. Raises BadInput, and then writes none."""
    if not options.source.exists() and not planetoid.is_graph(options.source):
        raise BadInput(f"{options.source} does not exist. Check the path.")
    earlier = recorded_split(out)
    with staging(out) as stage:
        streamed = options.shape == "stream"
        result = split_stream(options, stage) if streamed else _split_rows(options, stage)
        result.files = entries(stage)
        (stage / "split.json").write_text(result.model_dump_json(indent=2) + "\n", encoding="utf-8")
        sources = [path for path in (options.source, options.val_file, options.test_file) if path]
        publish(stage, out, earlier.files if earlier else [], replace, sources)
    return result


def describe_source(source: Path) -> list[str]:
    """The names that --target could take."""
    if planetoid.is_graph(source):
        return []
    if from_arrays.holds_arrays(source):
        return list(from_arrays.load_arrays(source))
    if source.is_dir():
        return []
    lenient = SplitOptions(source=source, dates="text", decimal="point")
    return list(read_table(source, lenient).columns)


def _split_rows(options: SplitOptions, stage: Path) -> SplitResult:
    _refuse(options, _FOR_STREAMS, "needs --shape stream")
    rows = _read(options)
    are_classes = _are_classes(rows.labels)
    parts, method = assign(rows, options, are_classes)
    naming = name_rows(rows, parts, options, are_classes)
    labels_only = options.shape == "labels" or bool(rows.graph)
    if not (rows.columns or rows.arrays or rows.files or rows.graph or labels_only):
        rows.notes.append(
            "There are no inputs besides the id. If that is wrong, check --separator."
        )
    write_split(stage, rows, parts, naming, labels_only)
    train, val, test, left_out = np.bincount(parts, minlength=NONE + 1).tolist()
    return SplitResult(
        train=train,
        val=val,
        test=test,
        left_out=left_out,
        method=method,
        shape="labels" if labels_only else "rows",
        seed=options.seed,
        ids=naming.how,
        classes=_class_counts(rows, parts) if are_classes else {},
        notes=rows.notes,
    )


def _read(options: SplitOptions) -> Rows:
    if planetoid.is_graph(options.source):
        _refuse(options, (*_FOR_TABLES, *_BY_RANGE, "group"), "does not apply to this graph")
        return planetoid.read_rows(options.source)
    if from_arrays.holds_arrays(options.source):
        _refuse(options, _FOR_TABLES[2:], "is for tables, and this source holds arrays")
        return from_arrays.read_rows(options)
    _refuse(options, ["features"], "is for arrays. To leave out a table's columns, give --drop")
    if options.source.is_dir():
        _refuse(options, (*_FOR_TABLES, *_BY_RANGE), "is for tables, and this source is a folder")
        return from_folder.read_rows(options)
    return from_table.read_rows(options)


def _refuse(options: SplitOptions, names: tuple[str, ...] | list[str], why: str) -> None:
    for name in names:
        if getattr(options, name) != SplitOptions.model_fields[name].default:
            raise BadInput(f"--{name.replace('_', '-')} {why}.")


def _are_classes(labels: list[str]) -> bool:
    distinct = set(labels) - {""}
    if not all(map(PLAIN.fullmatch, distinct)):
        return len(distinct) * 2 <= len(labels)
    numbers = {float(label) for label in distinct}
    if len(numbers) <= FEW_CLASSES:
        return len(numbers) * 2 <= len(labels)
    return numbers - {0} == set(range(1, int(min(max(numbers), 1e4)) + 1)) and len(
        numbers
    ) * 5 <= len(labels)


def _class_counts(rows: Rows, parts: Parts) -> dict[str, dict[str, int]]:
    counts = Counter(zip(rows.labels, parts.tolist(), strict=True))
    classes = sorted(set(rows.labels) - {""})
    if unseen := [name for name in classes if counts[name, TEST] and not counts[name, TRAIN]]:
        rows.notes.append(f"{len(unseen)} test classes have no train row, such as {unseen[0]!r}.")
    if sum(1 for name in classes if counts[name, TEST]) < 2:
        rows.notes.append("All test rows have one class, so a constant guess would be perfect.")
    return {
        name: {PART_NAMES[part]: counts[name, part] for part in (TRAIN, VAL, TEST)}
        for name in classes[:_MAX_LISTED_CLASSES]
    }
