"""Writes adapter.py: the `train` and `predict` commands that a real repository lacks.

The template reads the split and writes the predictions. The maintainer fills in two functions.
"""

import csv
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from string import Template

from tasks.errors import BadInput

FILE = "adapter.py"


def layout_of(folder: Path, shape: str) -> str:
    """Which template fits the split in the task folder."""
    if shape != "rows":
        return shape
    if (folder / "data/train.npz").exists():
        return "arrays"
    return "files" if "file" in _header(folder / "test/inputs/test.csv") else "table"


def adapter_text(folder: Path, shape: str, options: Mapping[str, object]) -> str:
    """`options` are those that the split was made with."""
    layout = layout_of(folder, shape)
    target = "label"
    if layout in ("table", "files", "labels"):
        inputs = _header(folder / "test/inputs/test.csv")
        others = (name for name in _header(folder / "data/train.csv") if name not in inputs)
        target = next(others, target)
    templates = resources.files(__name__)
    parts = (templates / f"{layout}.txt").read_text(encoding="utf-8").split("-----\n")
    frame = Template((templates / "frame.txt").read_text(encoding="utf-8"))
    fields = dict(zip(("functions", "plumbing"), parts, strict=True))
    fields["plumbing"] = Template(fields["plumbing"]).substitute(time=ascii(options.get("time")))
    return frame.substitute(fields, target=ascii(target))


def _header(file: Path) -> list[str]:
    if not file.is_file():
        raise BadInput(f"{file} is missing, so no template fits. Give the commands yourself.")
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return next(csv.reader(stream), [])
