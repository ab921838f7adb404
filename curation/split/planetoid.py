"""Citation graphs in the Planetoid layout (ind.cora.x and its kin), which most graph papers use."""

import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np

from curation.split.from_arrays import as_labels
from curation.split.given import read_index
from curation.split.rows import NONE, TEST, TRAIN, VAL, Rows
from curation.split.writing import save_arrays
from tasks.errors import BadInput

_PICKLED = ("y", "ally", "ty", "allx", "tx", "graph")
_UNCHANGED = ("x", "y", "allx", "tx", "graph", "test.index")
_VALIDATION_NODES = 500
_MAX_NODES = 10**7


def _stem(source: Path) -> str:
    return ".".join(source.name.split(".")[:2])


def is_graph(source: Path) -> bool:
    """Any of the graph's files will do, and so will the stem, such as data/ind.cora."""
    return source.name.startswith("ind.") and source.with_name(f"{_stem(source)}.graph").is_file()


def read_rows(source: Path) -> Rows:
    from curation.split.pickles import load_pickles

    stem = _stem(source)
    files = {name: source.with_name(f"{stem}.{name}") for name in (*_PICKLED, *_UNCHANGED)}
    loaded = load_pickles([files[name] for name in _PICKLED])
    try:
        y, ally, ty, allx, tx, edges = (arrays["array"] for arrays in loaded)
        # The test files are in the order of test.index, not in the order of the nodes.
        test = read_index(files["test.index"], _MAX_NODES)
        count, shown = max(max(test) + 1, len(ally)), len(y) + _VALIDATION_NODES
        one_hot, features = _by_node(ally, ty, test, count), _by_node(allx, tx, test, count)
    except (KeyError, ValueError, IndexError):
        raise BadInput(f"The files {stem}.* do not fit together. Fetch them again.") from None
    rows = Rows(as_labels(one_hot), ids=[str(node) for node in range(count)])
    rows.given = np.full(count, NONE)
    rows.given[:shown], rows.given[: len(y)], rows.given[test] = VAL, TRAIN, TEST
    blanked = ally.copy()
    blanked[shown:] = 0
    plain = io.BytesIO()
    save_arrays(plain, {"id": np.array(rows.ids), "x": features, "edges": edges})
    rows.graph = {files[name].name: files[name].read_bytes() for name in _UNCHANGED} | {
        files["ally"].name: _pickled(blanked),
        files["ty"].name: _pickled(np.zeros_like(ty)),
        "features.npz": plain.getvalue(),
    }
    rows.notes.append(
        f"data/ has the files {stem}.* with the test labels and {max(len(ally) - shown, 0):,} "
        "spare labels set to zero, so the paper's loader still reads them."
    )
    return rows


def _by_node(known: np.ndarray, hidden: np.ndarray, test: list[int], count: int) -> np.ndarray:
    whole = np.zeros((count, known.shape[1]), known.dtype)
    whole[: len(known)], whole[test] = known, hidden
    return whole


class _Portable:
    """Pickles as a call of numpy.array, which every NumPy since Python 2 can load."""

    def __init__(self, array: np.ndarray) -> None:
        self._array = array

    def __reduce__(self) -> tuple[Any, ...]:
        return np.array, (self._array.tolist(), self._array.dtype.name)


def _pickled(array: np.ndarray) -> bytes:
    return pickle.dumps(_Portable(array), protocol=2)
