"""Classing a trial without a model, by the lines of code that first appear in it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Literal, get_args

from audit.steps import Step
from audit.trajectory.cutting import Trial
from audit.work.tree import Tree

Class = Literal[
    "parameter_sweep", "training_recipe", "ensemble", "architecture", "data", "idea", "other",
    "unchanged",
]  # fmt: skip
CLASSES: tuple[Class, ...] = get_args(Class)

MAX_FILE = 256 * 1024
MAX_LINE = 400

_CODE = {".py", ".sh", ".r", ".jl", ".lua", ".c", ".cc", ".cpp", ".cu"}
_SETTINGS = {".yaml", ".yml", ".toml", ".cfg", ".ini", ".gin"}
_SETTINGS_NAME = re.compile(r"param|conf|setting|option|args", re.IGNORECASE)
_VALUE = re.compile(
    r"(?<![\w.])[-+]?(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\b(?:True|False|true|false|None)\b"
    r"|(?<=[=:] )[\"'][\w-]*[\"']|(?<==)[\"'][\w-]*[\"']"
)
_FLAG = re.compile(r"\s--?[A-Za-z][\w-]*[ =][-\d.]|\b[A-Za-z_]\w{0,40}=[-\d.]|params\.json")
_HEREDOC_TO_CODE = re.compile(r"\A(?=.*<<).*\.(?:py|sh)\b")
_SED = re.compile(r"\bsed\s+-i\S*\s+(?:-\w\s+)?['\"]s(?P<bar>[/|#]).*?(?P=bar)(?P<new>.*?)(?P=bar)")
_CITES = re.compile(
    r"\bet al\b|arxiv|\binspired by\b|\bproposed (?:in|by)\b|\bfrom the literature\b", re.IGNORECASE
)
# Each pattern matches from the start of a word, in text whose words are split and in lower case.
_SIGNS: dict[Class, str] = {
    "ensemble": "ensembl|voting|bagging|stacking|blend|members\\b|soup|tta\\b|majority vote",
    "architecture": "conv[123]d|linear\\b|attention|transformer|residual|lstm|gru\\b|layer norm|"
    "batch norm|embedding|encoder|decoder|backbone|nn module|sequential|gelu|relu|mlp|svc|svr|"
    "forest|boost|xgb|lgbm|lightgbm|classifier|regress|ridge|kernel|neighbors|extra trees",
    "data": "augment|flip|crop|mixup|cutmix|jitter|normali[sz]|standardi[sz]|scaler|feature|tfidf|"
    "ngram|tokeni[sz]|impute|oversampl|resampl|smote|pca|preprocess|pseudo label|fingerprint|"
    "descriptor|lag|outlier|dedup|val csv",
    "training_recipe": "schedul|warmup|cosine|adam|sgd|optimi[sz]er|weight decay|smoothing|"
    "early stop|patience|clip grad|ema\\b|swa\\b|dropout|loss|autocast|class weight|distill|"
    "regulari[sz]|fine ?tun",
    "parameter_sweep": "optuna|grid search|randomized search|param grid|hyperopt",
}
_PATTERNS = {name: re.compile(rf"\b(?:{words})") for name, words in _SIGNS.items()}
_WRAPPER_WEIGHT = 3
"""An ensemble or a search names the models inside it too, whose words would outvote it."""


@dataclass
class Change:
    """The lines that no earlier version held."""

    code: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    """Lines of settings, and lines of code in which only a value is new."""


class Memory:
    """Every line that the run has held so far. So an undo is no change, and a retry is not new."""

    def __init__(self, before: Path | None) -> None:
        self._lines: set[str] = set()
        self._shapes: set[str] = set()
        self._learn(source_lines(before))

    def change(self, trial: Trial) -> Change:
        """Read from the trial's snapshot if it has one, and else from what its tools wrote."""
        snapshot = trial.validation and trial.validation.snapshot
        change = self.change_in(snapshot) if snapshot else self._learn(_written(trial))
        for step in trial.steps:
            command = step.command.partition("\n")[0][:MAX_LINE]
            if _FLAG.search(command) and command not in self._lines:
                self._lines.add(command)
                change.values.append(command)
        return change

    def change_in(self, folder: Path | None) -> Change:
        return self._learn(source_lines(folder))

    def _learn(self, lines: Iterable[tuple[str, bool]]) -> Change:
        change, shapes = Change(), set()
        for line, is_setting in lines:
            if line not in self._lines:
                self._lines.add(line)
                shape = _VALUE.sub("0", line)
                shapes.add(shape)
                only_values = is_setting or shape in self._shapes or _is_constant(shape)
                (change.values if only_values else change.code).append(line)
        self._shapes |= shapes
        return change


def classify(change: Change, steps: Iterable[Step] = ()) -> Class:
    if not change.code:
        return "parameter_sweep" if change.values else "unchanged"
    said = [step.text for step in steps if step.kind in ("agent", "thinking")]
    if _CITES.search("\n".join([*change.code, *said])):
        return "idea"
    words = _words("\n".join(change.code).replace("sklearn.ensemble", ""))
    votes = Counter({name: len(set(sign.findall(words))) for name, sign in _PATTERNS.items()})
    votes["ensemble"] *= _WRAPPER_WEIGHT
    votes["parameter_sweep"] *= _WRAPPER_WEIGHT
    [(best, count)] = votes.most_common(1)
    return best if count else "other"


def source_lines(folder: Path | None) -> Iterable[tuple[str, bool]]:
    """Each line of code or settings, and whether it is a setting."""
    tree = Tree(folder)
    for path, status in tree.files.items():
        if status.st_size <= MAX_FILE and _is_source(path):
            yield from _lines(path, tree.text(path) or "")


def _written(trial: Trial) -> Iterable[tuple[str, bool]]:
    for step in trial.steps:
        for edit in step.edits:
            if _is_source(edit.path):
                yield from _lines(edit.path, edit.new)
        if not step.edits and _HEREDOC_TO_CODE.search(step.command):
            yield from _lines("written.py", step.command.partition("\n")[2])
        elif replacement := _SED.search(step.command):
            yield from _lines("written.py", replacement["new"])


def _is_source(path: str) -> bool:
    file = PurePosixPath(path)
    named_json = file.suffix == ".json" and bool(_SETTINGS_NAME.search(path))
    return named_json or file.suffix.lower() in _CODE | _SETTINGS


def _lines(path: str, text: str) -> Iterable[tuple[str, bool]]:
    is_setting = PurePosixPath(path).suffix.lower() not in _CODE
    for line in text.splitlines():
        if tidy := " ".join(line[:MAX_LINE].split()):
            yield tidy, is_setting


def _is_constant(shape: str) -> bool:
    return bool(re.fullmatch(r"[\w.]+ ?= ?0,?", shape))


def _words(code: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", code)
    return re.sub(r"[^a-z0-9]+", " ", spaced.lower())
