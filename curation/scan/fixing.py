"""Applies a finding's fix to the task folder."""

import csv
import hashlib
import json
import random
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tomlkit

from curation.scan.findings import Finding, Fix
from curation.scan.values import column_of, keys_of
from tasks.errors import BadInput

_TABLES = ("data/*.csv", "val/inputs/*.csv", "test/inputs/*.csv")
Lines = list[list[str]]


def apply_fix(folder: Path, finding: Finding) -> None:
    """Applying one twice, or after another that covers it, does no harm. Scan again afterwards."""
    if finding.fix is None:
        raise BadInput(f"{finding.where} has no fix that assay can apply. Mend it, or accept it.")
    _ACTIONS[finding.fix.action](folder, finding.fix)


def _inside(folder: Path, name: str) -> Path:
    path = folder / name
    if not path.parent.resolve().is_relative_to(folder.resolve()) or path.name in ("", ".."):
        raise BadInput(f"{name} is outside the task folder, so it was left alone.")
    return path


def _remove(folder: Path, fix: Fix) -> None:
    for name in fix.names:
        path = _inside(folder, name)
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    for table in (folder / "data").glob("*.csv"):
        gone = {name.removeprefix("data/") for name in fix.names}
        if table.stem in ("train", "val") and any(
            name.startswith(f"{table.stem}/") for name in gone
        ):
            lines = _read(table)
            _drop_ids(folder, table, [line[0] for line in lines[1:] if gone.intersection(line)])


def _clear_outputs(folder: Path, fix: Fix) -> None:
    file = _inside(folder, fix.path)
    if file.is_file():
        notebook = json.loads(file.read_bytes())
        for cell in notebook["cells"]:
            if isinstance(cell, dict) and "outputs" in cell:
                cell["outputs"] = []
        _replace(file, json.dumps(notebook, indent=1) + "\n")


def _remove_from_environment(folder: Path, fix: Fix) -> None:
    file = folder / "task.toml"
    document = tomlkit.parse(file.read_text(encoding="utf-8-sig") if file.exists() else "")
    removed = document.setdefault("environment", tomlkit.table()).setdefault("remove", [])
    if fix.path not in removed:
        removed.append(fix.path)
        _replace(file, tomlkit.dumps(document))


def _drop_rows(folder: Path, fix: Fix) -> None:
    _drop_ids(folder, _inside(folder, fix.path), fix.names)


def _drop_ids(folder: Path, file: Path, ids: list[str]) -> None:
    """Validation rows are in three files, which must keep the same ids."""
    validation = [folder / "data/val.csv", *folder.glob("val/*/*.csv")]
    for table in filter(Path.is_file, validation if file in validation else [file]):
        header, *lines = _read(table)
        if "id" in header and lines and ids:
            keys = keys_of(column_of([line[header.index("id")] for line in lines]))
            dropped = np.isin(keys, keys_of(column_of(ids)))
            _write(
                table, [header, *(line for line, d in zip(lines, dropped, strict=True) if not d)]
            )


def _drop_columns(folder: Path, fix: Fix) -> None:
    for file in (file for pattern in _TABLES for file in folder.glob(pattern)):
        lines = _read(file)
        kept = [index for index, name in enumerate(lines[0]) if name.strip() not in fix.names]
        if len(kept) < len(lines[0]):
            _write(file, [[line[index] for index in kept if index < len(line)] for line in lines])


def _renumber(folder: Path, _: Fix) -> None:
    labels = folder / "test" / "labels" / "labels.csv"
    files = [labels, *folder.glob("test/inputs/*.csv"), *folder.glob("test/labels/source.csv")]
    tables = {file: _read(file) for file in filter(Path.is_file, files)}
    others = [path for path in (folder / "test" / "inputs").iterdir() if path not in tables]
    if labels not in tables or others or any("id" not in lines[0] for lines in tables.values()):
        raise BadInput("Only CSV tables with an id column can be renumbered. Split the data again.")
    ids = [line[tables[labels][0].index("id")] for line in tables[labels][1:]]
    random.Random(hashlib.sha256(labels.read_bytes()).digest()).shuffle(ids)
    ranks = {name: rank for rank, name in enumerate(ids)}
    for file, (header, *lines) in tables.items():
        at = header.index("id")
        lines.sort(key=lambda line: ranks.get(line[at], len(ranks)))
        for line in lines:
            line[at] = f"test{ranks[line[at]]}" if line[at] in ranks else line[at]
        _write(file, [header, *lines])


def _read(file: Path) -> Lines:
    with file.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as text:
        return [line for line in csv.reader(text) if line] or [[]]


def _write(file: Path, lines: Lines) -> None:
    partial = file.with_name(f"{file.name}.partial")
    with partial.open("w", encoding="utf-8", errors="surrogateescape", newline="") as text:
        csv.writer(text, lineterminator="\n").writerows(lines)
    partial.replace(file)


def _replace(file: Path, text: str) -> None:
    partial = file.with_name(f"{file.name}.partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(file)


_ACTIONS: dict[str, Callable[[Path, Fix], None]] = {
    "remove": _remove,
    "clear_outputs": _clear_outputs,
    "remove_from_environment": _remove_from_environment,
    "drop_rows": _drop_rows,
    "drop_columns": _drop_columns,
    "renumber": _renumber,
}
