"""Examples from a folder with one folder of files for each class."""

import stat
from pathlib import Path

import numpy as np

from curation.split.given import part_named
from curation.split.options import SplitOptions
from curation.split.rows import NONE, TEST, TRAIN, Rows
from tasks.errors import BadInput
from tasks.tables.table import tidy
from tasks.tree import walk

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}


def read_rows(options: SplitOptions) -> Rows:
    """Reads CLASS/FILE, or else PART/CLASS/FILE, which is the paper's own split."""
    root = options.source
    files, skipped = _list_files(root)
    tops = {file.parts[0]: part_named(file.parts[0]) for file in files}
    is_split = {TRAIN, TEST} <= set(tops.values())
    if is_split:
        skipped += [file for file in files if len(file.parts) < 3]
        files = [file for file in files if len(file.parts) >= 3]
    labels = [tidy(file.parts[is_split].encode(errors="replace").decode()) for file in files]
    if len(set(labels)) < 2:
        raise BadInput(
            f"{root} does not hold a folder of files for each of two or more classes. Give such "
            "a folder, or a table that names the files, with --files."
        )
    rows = Rows(labels, options.target or "label", files=[root / file for file in files])
    rows.origins = [str(file).encode(errors="replace").decode() for file in files]
    if is_split:
        parts = [tops[file.parts[0]] for file in files]
        rows.given = np.array([NONE if part is None else part for part in parts])
    if options.group:
        rows.groups = _groups(files, options.group, depth=1 + is_split)
    if skipped:
        rows.notes.append(
            f"Left out {len(skipped):,} files that are in no class or are links to elsewhere, "
            f"such as {skipped[0]}."
        )
    return rows


def _list_files(root: Path) -> tuple[list[Path], list[Path]]:
    files: list[Path] = []
    skipped: list[Path] = []
    for path, mode in walk(root):
        name = path.relative_to(root)
        if stat.S_ISDIR(mode) or any(p[0] == "." or p.lower() in _CLUTTER for p in name.parts):
            continue
        inside = stat.S_ISREG(mode) or path.resolve().is_relative_to(root.resolve())
        (files if len(name.parts) > 1 and inside and path.is_file() else skipped).append(name)
    return sorted(files), skipped


def _groups(files: list[Path], by: str, depth: int) -> list[str]:
    if by == "folder":
        return [file.parts[depth] for file in files]
    if by == "prefix":
        return [file.stem.replace("-", "_").split("_")[0] for file in files]
    raise BadInput(
        f"--group {by} cannot group files. Give --group folder (CLASS/GROUP/FILE) "
        "or --group prefix (CLASS/GROUP_1.png)."
    )
