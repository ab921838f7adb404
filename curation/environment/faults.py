"""The usual reasons why an old repository does not run: each with its cause and its mend."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from curation.environment.code import python_files


@dataclass(frozen=True)
class Fault:
    cause: str
    mend: str
    error: str
    """A pattern for the output of a run that it ended."""
    code: str = ""
    """A pattern for the code that has it."""
    replacement: str | None = None
    """What `--mend` puts in that code's place."""
    works_with: tuple[str, ...] = ()
    """Older packages that the code runs on as it is. The first decides whether it breaks."""
    python: str | None = None


def _renamed(package: str, gone: str, old: str, new: str, code: str, replacement: str) -> Fault:
    error = rf"(?:attribute '|name '|named '[\w.]*|`np\.){old}\b"
    cause = (
        f"{package} {gone} removed {old.replace('(?:', '').replace(')', '').replace('|', ', ')}."
    )
    return Fault(cause, f"Write {new}.", error, code, replacement, (f"{package}<{gone}",))


_OLDER = "Build the environment on the older route."
_NP = r"\b(np|numpy)\."
_DEVICE = '("cuda" if __import__("torch").cuda.is_available() else "cpu")'
FAULTS = (
    _renamed(
        "numpy",
        "1.24",
        "(?:float|int|bool|object|str)",
        "Python's own type",
        _NP + r"(float|int|bool|object|str)\b",
        r"\2",
    ),
    _renamed(
        "numpy",
        "2.0",
        "(?:Inf|Infinity|infty)",
        "np.inf",
        _NP + r"(?:Inf|Infinity|infty)\b",
        r"\1.inf",
    ),
    _renamed("numpy", "2.0", "(?:NaN|NAN)", "np.nan", _NP + r"(?:NaN|NAN)\b", r"\1.nan"),
    _renamed("numpy", "2.0", "float_", "np.float64", _NP + r"float_\b", r"\1.float64"),
    _renamed(
        "scipy",
        "1.3",
        "logsumexp",
        "scipy.special.logsumexp",
        r"scipy\.misc((?: import |\.)logsumexp)",
        r"scipy.special\1",
    ),
    _renamed(
        "scipy",
        "1.8",
        "eigen",
        "scipy.sparse.linalg",
        r"(scipy\.sparse\.linalg)\.eigen(?:\.arpack)?\b",
        r"\1",
    ),
    _renamed(
        "scikit-learn",
        "0.20",
        "(?:cross_validation|grid_search)",
        "sklearn.model_selection",
        r"sklearn\.(?:cross_validation|grid_search)\b",
        "sklearn.model_selection",
    ),
    _renamed("pandas", "1.0", "as_matrix", ".to_numpy()", r"\.as_matrix\(\)", ".to_numpy()"),
    _renamed(
        "networkx",
        "3.0",
        "to_scipy_sparse_matrix",
        "to_scipy_sparse_array",
        r"\bto_scipy_sparse_matrix\b(?<=nx\.to_scipy_sparse_matrix)",
        "to_scipy_sparse_array",
    ),
    Fault(
        "The code is written for TensorFlow 1.",
        _OLDER,
        r"module 'tensorflow[\w.]*' has no attribute|No module named 'tensorflow\.contrib",
        r"\btf\.(?:placeholder|Session|contrib|app\.flags|set_random_seed|get_variable)\b",
        works_with=("tensorflow<2", "protobuf<3.21", "numpy<1.19"),
        python="3.7",
    ),
    Fault(
        "The code uses the argument names of Keras 1.",
        _OLDER,
        r"W_regularizer|nb_epoch|border_mode",
        r"\b(?:W_regularizer|nb_epoch|border_mode) ?=(?=[^\n]*\))",
        works_with=("keras<2.3", "tensorflow<2", "protobuf<3.21", "numpy<1.19", "h5py<3"),
        python="3.7",
    ),
    Fault(
        "The code asks for a GPU whether or not there is one.",
        "Choose the device by torch.cuda.is_available(), or set resources.gpus in task.toml.",
        r"not compiled with CUDA|Found no NVIDIA driver|No CUDA GPUs are available",
        r"\.cuda\(\)",
        f".to{_DEVICE}",
    ),
    Fault(
        "The code is Python 2.",
        "Convert it with 2to3, or name a Docker image in environment.image.",
        r"Missing parentheses in call to 'print'|(?:xrange|unicode)' is not defined|'cPickle'",
        r"(?m)^ *print [\"'\w]",
    ),
    Fault(
        "A pinned version cannot be installed on this Python: it is gone, or has no wheel.",
        "Try the other route, or replace the pin with `--add NAME`.",
        r"No solution found|No matching distribution|Failed to build|Could not find a version",
    ),
    Fault(
        "A package is missing.",
        "Add it to the environment. For the repository's own module, check sys.path.",
        r"No module named '\w+'",
    ),
    Fault(
        "The code downloads something, and a run has no network.",
        "Put data through the split, and add weights with `assay task asset`.",
        r"name resolution|Name or service not known|Network is unreachable|couldn't connect to",
    ),
    Fault(
        "PyTorch 2.6 stopped loading whole pickled objects by default.",
        "Pass weights_only=False to torch.load.",
        r"Weights only load failed",
    ),
    Fault(
        "The code writes outside the repository.",
        "Write under /workspace/repo: the data is read-only.",
        r"Read-only file system",
    ),
    Fault(
        "The code opens a file that is not there. The split or the scan may have removed it.",
        "Read the data from /workspace/data.",
        r"FileNotFoundError",
    ),
    Fault(
        "A template is not filled in yet.",
        "Write the functions that are marked in adapter.py or score.py.",
        r"NotImplementedError: Fill in",
    ),
)


def in_output(output: str) -> list[str]:
    """The causes that a failed build or run shows, each with its mend."""
    return [f"{fault.cause} {fault.mend}" for fault in FAULTS if re.search(fault.error, output)]


def in_code(files: dict[str, str]) -> dict[Fault, list[str]]:
    """Where each fault is."""
    found: dict[Fault, list[str]] = {}
    for fault in (fault for fault in FAULTS if fault.code):
        for name, text in files.items():
            guarded = "cuda" in fault.code and re.search(r"is_available|if .*(?:cuda|gpu)", text)
            if not guarded and (match := re.search(fault.code, text)):
                line = text.count("\n", 0, match.start()) + 1
                found.setdefault(fault, []).append(f"{name}:{line}")
    return found


def breaks(fault: Fault, pins: Iterable[str]) -> bool:
    """Whether it stops the code with these exact versions installed."""
    if not fault.works_with:
        return True
    needed = Requirement(fault.works_with[0])
    installed = dict(pin.split("==", 1) for pin in pins if "==" in pin)
    return needed.name in installed and installed[needed.name] not in needed.specifier


def mend(repo: Path, pins: list[str]) -> list[str]:
    """Rewrite the code of each fault that has a plain replacement. Says what it did."""
    done = []
    for fault, places in in_code(python_files(repo)).items():
        if fault.replacement is not None and breaks(fault, pins):
            for name in (place.rpartition(":")[0] for place in places):
                code = (repo / name).read_bytes()
                (repo / name).write_bytes(
                    re.sub(fault.code.encode(), fault.replacement.encode(), code)
                )
                done.append(f"Mended {name}: {fault.cause}")
    return done
