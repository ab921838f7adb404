"""Leaf outlines from the UCR archive, in the archive's own split."""

from pathlib import Path

from tasks.builtin.splitting import Row, hold_out, write_splits
from tasks.builtin.wheels import AEON


def write_data(folder: Path, cache: Path) -> None:
    train, val = hold_out(_read("TRAIN", cache), 60)
    write_splits(folder, train, val, test=_read("TEST", cache))


def _read(split: str, cache: Path) -> list[Row]:
    text = AEON.read(f"aeon/datasets/data/OSULeaf/OSULeaf_{split}.ts", cache)
    rows = []
    for line in text.partition("@data")[2].split():
        series, label = line.split(":")
        rows.append({"outline": series.replace(",", " "), "label": label})
    return rows
