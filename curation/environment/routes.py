"""Two ways to an environment, because pins mislead both ways: ignore them, or go back in time."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from packaging.requirements import Requirement

from curation.environment import faults
from curation.environment.code import outside_imports, python_files
from curation.environment.declared import read_declared

RouteName = Literal["today", "older"]

# An import's name is only installed if it is listed: anyone can publish under a guessed name.
_SAME_NAME = """accelerate albumentations catboost click datasets dgl einops fire flax gensim gym
gymnasium h5py imageio jax jieba joblib keras librosa lightgbm lightning matplotlib networkx nltk
numba numpy ogb omegaconf optax optuna pandas plotly psutil pyarrow rdkit regex requests rich scipy
seaborn sentencepiece six soundfile spacy statsmodels sympy tabulate tensorboard tensorboardX
tensorflow termcolor theano timm tokenizers torch torchaudio torchmetrics torchvision tqdm
transformers wandb xarray xgboost hyperopt easydict h5netcdf yacs thop"""
_PACKAGES = {name: name.lower() for name in _SAME_NAME.split()} | {
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "cv2": "opencv-python-headless",
    "PIL": "pillow",
    "yaml": "pyyaml",
    "bs4": "beautifulsoup4",
    "absl": "absl-py",
    "hydra": "hydra-core",
    "dateutil": "python-dateutil",
    "mpl_toolkits": "matplotlib",
    "pylab": "matplotlib",
    "torch_geometric": "torch-geometric",
    "pytorch_lightning": "pytorch-lightning",
}
_PYTHON_OF_THE_DAY = (("2021", "3.7"), ("2023", "3.8"), ("2024", "3.9"))
_WEIGHTS = re.compile(
    r"from_pretrained\(|pretrained ?= ?True|torch\.hub\.load|load_state_dict_from_url"
    r"|weights ?= ?['\"](?:imagenet|DEFAULT|IMAGENET)|https?://\S+\.(?:pth?|ckpt|h5|safetensors)\b"
)


@dataclass(frozen=True)
class Route:
    python: str | None
    pip: list[str]


@dataclass(frozen=True)
class Inferred:
    routes: dict[RouteName, Route]
    advised: RouteName
    files: list[str]
    """What it was inferred from."""
    notes: list[str]


def infer(repo: Path, date: str) -> Inferred:
    """`date` is the commit's, and may be empty."""
    declared, files = read_declared(repo), python_files(repo)
    notes = list(declared.notes)
    imported = {module: where for module, _, where in outside_imports(files)}
    known = {_PACKAGES[module] for module in imported if module in _PACKAGES}
    if "keras" in known and known.isdisjoint({"torch", "jax"}):
        known.add("tensorflow")
    if any(name.startswith("opencv") for name in declared.requirements):
        known.discard("opencv-python-headless")
    older = {name: Requirement(name) for name in known} | declared.requirements
    today = [str(wanted) if wanted.url else name for name, wanted in sorted(older.items())]
    for module, where in sorted(imported.items()):
        spelling = module.lower().replace("_", "-")
        if module not in _PACKAGES and not any(spelling in name for name in older):
            notes.append(f"{where} imports {module}. If it is needed, add its package.")
    notes += [
        f"{name} loads pretrained weights. A run has no network, so add them as an asset."
        for name, text in files.items()
        if _WEIGHTS.search(text)
    ]
    of_the_day = (python for year, python in _PYTHON_OF_THE_DAY if date < year)
    python = declared.python or next(of_the_day, "3.10") if date or declared.python else "3.8"
    advised: RouteName = "today"
    for fault in faults.in_code(files):
        needs = list(map(Requirement, fault.works_with))
        if needs and needs[0].name in older:
            older |= {need.name: _narrowed(older.get(need.name), need) for need in needs}
            if fault.python:
                python, advised = fault.python, "older"
    routes: dict[RouteName, Route] = {
        "today": Route(None, today),
        "older": Route(python, [str(wanted) for _, wanted in sorted(older.items())]),
    }
    return Inferred(routes, advised, declared.files + ["the imports"] * bool(known), notes)


def _narrowed(wanted: Requirement | None, need: Requirement) -> Requirement:
    """The repository's own exact pin stands."""
    if wanted is None:
        return need
    if wanted.url or "==" in str(wanted.specifier):
        return wanted
    return Requirement(f"{need.name}{wanted.specifier & need.specifier}")
