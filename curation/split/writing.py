"""Writes the files of a split that hides rows or labels."""

import csv
import os
import re
import shutil
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from curation.scan.values import Indices
from curation.split.ids import Naming
from curation.split.rows import NONE, PART_NAMES, TEST, TRAIN, VAL, Parts, Rows

_FILE_TIME = 946_684_800


def write_csv(file: Path, header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", encoding="utf-8", newline="") as text:
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(lines)


def write_split(stage: Path, rows: Rows, parts: Parts, naming: Naming, labels_only: bool) -> None:
    writer = _Writer(rows, naming)
    shuffled = np.argsort(naming.ranks)
    chosen = {part: shuffled[parts[shuffled] == part] for part in (VAL, TEST)}
    # With every input on show, the order of train.csv would undo the shuffle of the others.
    chosen[TRAIN] = (
        shuffled[parts[shuffled] == TRAIN] if labels_only else np.flatnonzero(parts == TRAIN)
    )
    for part, members in chosen.items():
        name = PART_NAMES[part]
        if len(members) and part != TEST:
            timed = (
                members if rows.times is None else members[rows.times[members].argsort(stable=True)]
            )
            writer.write(stage / "data", name, timed, inputs=not labels_only, labels=True)
        if len(members) and part != TRAIN:
            writer.write(stage / name / "inputs", "test", members, inputs=not labels_only)
            pairs = ((naming.ids[row], rows.labels[row]) for row in members)
            write_csv(stage / name / "labels" / "labels.csv", ["id", "label"], pairs)
    if labels_only and not rows.graph:
        everyone = np.arange(len(rows)) if rows.arrays and naming.how == "kept" else shuffled
        writer.write(stage / "data", "features", everyone, inputs=True)
    for name, content in rows.graph.items():
        (stage / "data" / name).write_bytes(content)
    _write_origins(stage, rows, parts, naming, labels_only)


def _write_origins(stage: Path, rows: Rows, parts: Parts, naming: Naming, spare: bool) -> None:
    """Kept with the hidden labels. It lets the scan recognise the source's own files."""
    origins = rows.origins or rows.ids or [""] * len(rows)
    lines = (
        (
            naming.ids[row],
            row,
            origins[row],
            PART_NAMES[part],
            label if spare and part == NONE else "",
        )
        for row, (part, label) in enumerate(zip(parts, rows.labels, strict=True))
    )
    header = ["id", "row", "source_id", "part", "spare_label"]
    write_csv(stage / "test" / "labels" / "source.csv", header, lines)


class _Writer:
    def __init__(self, rows: Rows, naming: Naming) -> None:
        self._rows = rows
        self._naming = naming

    def write(
        self, folder: Path, name: str, members: Indices, inputs: bool, labels: bool = False
    ) -> None:
        rows, chosen = self._rows, members.tolist()
        columns = {"id": self._naming.ids} | (rows.columns if inputs else {})
        cells = {title: [column[row] for row in chosen] for title, column in columns.items()}
        if inputs and rows.files:
            cells["file"] = self._copy_files(folder, name, chosen)
        if labels:
            cells[rows.target] = [rows.labels[row] for row in chosen]
        write_csv(folder / f"{name}.csv", list(cells), zip(*cells.values(), strict=True))
        if inputs and rows.arrays:
            arrays = {key: array[members] for key, array in rows.arrays.items()}
            arrays["id"] = np.array(cells["id"])
            if labels:
                arrays["label"] = _typed(cells[rows.target])
            save_arrays(folder / f"{name}.npz", arrays)

    def _copy_files(self, folder: Path, name: str, chosen: list[int]) -> list[str]:
        """Names, times and the order of creation say nothing of where a file came from."""
        (folder / name).mkdir(parents=True)
        names = {}
        for row in sorted(chosen, key=self._naming.ranks.__getitem__):
            source = self._rows.files[row]
            suffix = re.search(r"(\.(nii|tar))?\.[a-z][a-z0-9]{0,4}$|$", source.name.lower())
            names[row] = f"{name}/{self._naming.ranks[row]}{suffix[0] if suffix else ''}"
            shutil.copyfile(source, folder / names[row])
            os.utime(folder / names[row], (_FILE_TIME, _FILE_TIME))
        return [names[row] for row in chosen]


def _typed(labels: list[str]) -> np.ndarray:
    for kind in (np.int64, np.float64):
        try:
            return np.array(labels, dtype=kind)
        except (ValueError, OverflowError):
            continue
    return np.array(labels)


def save_arrays(file: Any, arrays: dict[str, np.ndarray]) -> None:
    """Like numpy.savez, but the same arrays always give the same bytes."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
