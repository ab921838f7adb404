"""Examples from arrays: in an .npz file, a pickle, a PyTorch file, or a folder of .npy files."""

import json
import zipfile
import zlib
from pathlib import Path

import numpy as np

from curation.split.given import part_named, parts_in_ranges
from curation.split.options import SplitOptions
from curation.split.rows import TEST, TRAIN, Parts, Rows
from tasks.errors import BadInput

MAX_BYTES = 8 * 2**30
Arrays = dict[str, np.ndarray]
_PICKLES = {".pkl", ".pickle", ".p", ".pt", ".pth", ".joblib"}


def holds_arrays(source: Path) -> bool:
    if source.is_dir():
        return any(source.glob("*.npy"))
    if {suffix.lower() for suffix in source.suffixes[-2:]} & {".npz", ".npy", *_PICKLES}:
        return True
    with source.open("rb") as file:
        return file.read(2) in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")


def load_arrays(source: Path) -> Arrays:
    try:
        if source.is_dir() or source.suffix == ".npy":
            files = sorted((source if source.is_dir() else source.parent).glob("*.npy"))
            return {file.stem: np.load(file, mmap_mode="r", allow_pickle=False) for file in files}
        if source.suffix.lower() == ".npz":
            with zipfile.ZipFile(source) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise BadInput(f"{source} unpacks to over 8 GB. Give a folder of .npy files.")
            with np.load(source, allow_pickle=False) as arrays:
                return {name: a for name, a in arrays.items() if isinstance(a, np.ndarray)}
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise BadInput(
            f"{source} does not hold plain arrays ({error}). "
            "Save them again as numbers or text, or as one pickle."
        ) from None
    from curation.split.pickles import load_pickles

    return load_pickles([source])[0]


def read_rows(options: SplitOptions) -> Rows:
    """A name such as x+x_test stacks arrays. Those of the target then give the paper's split."""
    arrays = load_arrays(options.source)
    if not options.target:
        raise BadInput(f"Name the array to predict with --target. {_listing(arrays, options)}")
    target = _with_siblings(arrays, options.target)
    labels = as_labels(_stack(arrays, target, options))
    named = [options.target, options.id, options.group, options.time]
    features = options.features or _only_candidate(arrays, named, len(labels), options)
    rows = Rows(labels)

    def aligned(name: str) -> np.ndarray:
        array = _stack(arrays, _with_siblings(arrays, name), options)
        if len(array) != len(labels):
            raise BadInput(
                f"{name} has {len(array):,} rows and {options.target} has {len(labels):,}. "
                "Stack the same parts of each, like x+x_test and y+y_test."
            )
        return array

    rows.arrays = {_feature_name(name): aligned(name) for name in features}
    if (
        len(rows.arrays) < len(features)
        or {"id", "label"} & set(rows.arrays)
        or options.target in features
    ):
        raise BadInput("--features must differ from each other, from the target, id and label.")
    if options.id:
        rows.ids = [_text(value) for value in aligned(options.id).tolist()]
        if len(set(rows.ids)) < len(rows) or "" in rows.ids:
            raise BadInput(f"--id {options.id} repeats a value. Leave it out to number the rows.")
    elif options.shape == "labels":
        rows.ids = [str(row) for row in range(len(rows))]
    if options.group:
        rows.groups = [_text(value) for value in aligned(options.group).tolist()]
    if options.time:
        rows.times = _times(aligned(options.time), options.time)
    rows.given = parts_in_ranges(options, len(rows), rows.ids if options.id else None)
    if rows.given is None:
        rows.given = _parts_by_name(arrays, target)
    return rows


def _with_siblings(arrays: Arrays, name: str) -> str:
    """y stands for y+y_test, or for y_train+y_val+y_test, where the file has those."""
    siblings = [other for other in arrays if _feature_name(other) == _feature_name(name)]
    parts = {other: part_named(other) or TRAIN for other in siblings}
    if "+" in name or TEST not in parts.values() or len(set(parts.values())) < max(len(parts), 2):
        return name
    return "+".join(sorted(siblings, key=parts.__getitem__))


def as_labels(array: np.ndarray) -> list[str]:
    """One-hot rows become class numbers, and a row of zeros has no label."""
    table = array.reshape(len(array), -1)
    if table.shape[1] == 1:
        return [_text(value) for value in table[:, 0].tolist()]
    if np.isin(table, (0, 1)).all() and (table.sum(axis=1) <= 1).all():
        return [str(row.argmax()) if row.any() else "" for row in table]
    return [json.dumps(row.tolist(), default=_text) for row in table]


def _text(value: object) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()


def _listing(arrays: Arrays, options: SplitOptions) -> str:
    shapes = [f"{name} {array.shape}" for name, array in list(arrays.items())[:30]]
    return f"{options.source.name} has {', '.join(shapes) or 'no arrays'}."


def _stack(arrays: Arrays, names: str, options: SplitOptions) -> np.ndarray:
    for name in names.split("+"):
        if name not in arrays or arrays[name].ndim == 0 or arrays[name].size == 0:
            raise BadInput(f"There is no array of rows {name!r}. {_listing(arrays, options)}")
    pieces = [arrays[name] for name in names.split("+")]
    if len({piece.shape[1:] for piece in pieces}) > 1:
        raise BadInput(f"The arrays in {names} differ in shape. {_listing(arrays, options)}")
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def _only_candidate(
    arrays: Arrays, named: list[str | None], count: int, options: SplitOptions
) -> list[str]:
    taken = {_feature_name(name) for name in named if name}
    stacks = {_with_siblings(arrays, name) for name in arrays if _feature_name(name) not in taken}
    fitting = [
        stack
        for stack in stacks
        if sum(sum(arrays[n].shape[:1]) for n in stack.split("+")) == count
    ]
    if len(fitting) != 1:
        raise BadInput(f"Name the arrays of inputs with --features. {_listing(arrays, options)}")
    return fitting


def _feature_name(names: str) -> str:
    """x_train+x_test is written as x."""
    first = names.split("+")[0]
    words = [word for word in first.replace(".", "_").split("_") if part_named(word) is None]
    return "_".join(words) or first


def _times(array: np.ndarray, name: str) -> np.ndarray:
    if array.ndim != 1 or array.dtype.kind not in "iufM" or np.isnan(array).any():
        raise BadInput(f"--time {name} must hold one number or date for each row.")
    return array.astype(np.float64)


def _parts_by_name(arrays: Arrays, target: str) -> Parts | None:
    names = target.split("+")
    parts = [part_named(name) or TRAIN for name in names]
    return np.repeat(parts, [len(arrays[name]) for name in names]) if TEST in parts else None
