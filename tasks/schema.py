"""The fields of task.toml. Each message goes on from the name of its field or section."""

import difflib
import re
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from tasks import metrics
from tasks.kinds import KINDS, Kind, Traits
from tasks.units import parse_duration, parse_size


def _safe_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", name):
        raise ValueError(
            f"is {name!r:.60}. Use up to 100 letters, digits, dots, dashes and underscores, "
            "and start with a letter or a digit."
        )
    return name


def _inner_path(path: str) -> str:
    parts = PurePosixPath(path).parts
    if not parts or path.startswith("/") or ".." in parts or not path.isprintable():
        raise ValueError(f"is {path!r:.60}. Give a relative path that stays inside, with no '..'.")
    return path


def _requirement(entry: str) -> str:
    if re.search(r"(^|\s)-", entry):
        raise ValueError(f"is {entry!r:.60}, an option. List only packages, like 'numpy==2.1.0'.")
    if not entry.isprintable() or not entry.strip()[:1].isalnum() or "file:" in entry.lower():
        raise ValueError(f"is {entry!r:.60}. Name one package, like 'numpy==2.1.0'.")
    return entry


def _python_version(version: object) -> object:
    if not isinstance(version, str) or not re.fullmatch(r"\d+(\.\d+){0,2}", version):
        raise ValueError(f'is {version!r:.60}. Give a version in quotes, like "3.10".')
    return version


def _text(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise ValueError("is blank or holds a NUL character. Write it as plain text.")
    return text


def _share(tolerance: float) -> float:
    if tolerance > 1:
        raise ValueError(
            f"is {tolerance:g}, which would accept nearly any figure. Write 5% as 0.05."
        )
    return tolerance


def _allowance(size: int) -> int:
    if size < 1024:
        raise ValueError(f'is {size} bytes. Add a unit, like "{size}GB".')
    return size


def _suggest(word: str, known: Collection[str]) -> str:
    near = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {near[0]!r}? " if near else ""


Duration = Annotated[float, BeforeValidator(parse_duration)]
Size = Annotated[int, BeforeValidator(parse_size)]
Allowance = Annotated[Size, AfterValidator(_allowance)]
Name = Annotated[str, AfterValidator(_safe_name)]
InnerPath = Annotated[str, AfterValidator(_inner_path)]
Text = Annotated[str, AfterValidator(_text)]
Direction = Literal["max", "min"]

_REPRODUCE = "bash reproduce.sh"


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, given: object) -> object:
        known = {field.alias or name for name, field in cls.model_fields.items()}
        listed = ", ".join(sorted(known))
        if not isinstance(given, dict | cls):
            raise ValueError(f"is {given!r:.60}. Write a table, with the fields {listed}.")
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                hint = _suggest(str(key), known)
                raise ValueError(f"has no field {key!r:.60}. {hint}The fields are {listed}.")
        return given


class Environment(Section):
    pip: list[Annotated[str, AfterValidator(_requirement)]] = []
    python: Annotated[str, BeforeValidator(_python_version)] | None = None
    """A version such as "3.7". The default is the Python that runs assay."""
    remove: list[InnerPath] = []
    """Globs under site-packages to delete after the install, for packages that ship the data."""
    image: Text | None = None
    dockerfile: InnerPath | None = None

    @model_validator(mode="after")
    def _one_base(self) -> Self:
        if self.image and self.dockerfile:
            raise ValueError("has both image and dockerfile. Keep one of them.")
        return self


class Commands(Section):
    train: Text
    predict: Text


class OtherMetric(Section):
    """A metric that is recorded with each score. It may also carry weight, or set a limit."""

    name: Text
    direction: Direction
    weight: float = Field(default=0, ge=0)
    at_least: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _limits_in_order(self) -> Self:
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise ValueError("has at_least above at_most, which nothing can meet. Swap them.")
        return self


class Metric(OtherMetric):
    """The metric whose value is the score."""

    weight: float = Field(default=1, ge=0)
    published: float = Field(strict=True)
    tolerance: Annotated[float, AfterValidator(_share)] = Field(default=0.05, ge=0)
    scorer: InnerPath | None = None


class Data(Section):
    shape: Literal["rows", "labels", "stream"] = "rows"
    """What is hidden: whole rows, only labels, or each window until the last was answered."""


class Resources(Section):
    gpus: int = Field(default=0, ge=0)
    gpu_memory: Allowance | None = None
    cores: int | None = Field(default=None, ge=1)
    memory: Allowance = 8 * 2**30
    disk: Allowance = 20 * 2**30
    processes: int = Field(default=512, ge=8)
    train_time: Duration = 6 * 3600
    predict_time: Duration = 30 * 60


class Rules(Section):
    train_on_validation: bool = True
    fit_on_test_inputs: bool = False
    ensemble: bool = True
    pretrained: bool = False
    replace_architecture: bool = True
    web: bool = False
    """Whether a model may use its provider's tools that reach the web."""
    protected: list[InnerPath] = []
    """Globs, relative to the repository, of files that must not change."""


class Asset(Section):
    url: str
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")


class Parameter(Section):
    """Either `choices`, or `low` and `high`. Two whole bounds give whole values."""

    choices: list[bool | int | float | str] | None = None
    low: int | float | None = None
    high: int | float | None = None
    log: bool = False

    @model_validator(mode="after")
    def _usable_range(self) -> Self:
        if self.choices is not None:
            if self.low is not None or self.high is not None or self.log:
                raise ValueError("mixes choices with low, high or log. Keep one kind of range.")
            if not self.choices:
                raise ValueError("has no choices. List at least one.")
        elif self.low is None or self.high is None:
            raise ValueError("has no range. Give both low and high, or a list of choices.")
        elif self.low > self.high:
            raise ValueError(f"has low {self.low} above high {self.high}. Swap them.")
        elif self.log and self.low <= 0:
            raise ValueError(f"has log with low {self.low}. Put low above zero, or remove log.")
        return self


class Check(Section):
    command: Text
    """Exercises the agent's work, and leaves what the validators read in /workspace/output."""


class Rubric(Section):
    code_only: bool = False
    pass_score: float = Field(default=0.5, gt=0, le=1)


class TaskConfig(Section):
    format: Literal[1]
    name: Name
    domain: Text = "other"
    kind: Kind = "improve"
    environment: Environment = Environment()
    commands: Commands
    metric: Metric
    other_metrics: list[OtherMetric] = []
    data: Data = Data()
    resources: Resources = Resources()
    rules: Rules = Rules()
    assets: dict[Name, Asset] = {}
    """Each is the file or folder `assets/NAME` of the task, mounted at /workspace/assets/NAME."""
    parameters: dict[str, Parameter] = {}
    check: Check | None = None
    rubric: Rubric = Rubric()

    @property
    def traits(self) -> Traits:
        return KINDS[self.kind]

    @model_validator(mode="before")
    @classmethod
    def _follow_kind(cls, given: object) -> object:
        return _with_implied_sections(given) if isinstance(given, dict) else given

    @property
    def all_metrics(self) -> list[OtherMetric]:
        return [self.metric, *self.other_metrics]

    @model_validator(mode="after")
    def _metrics_agree(self) -> Self:
        names = [metric.name for metric in self.all_metrics]
        if len(set(names)) < len(names):
            raise ValueError("other_metrics names a metric twice. Keep one entry for each.")
        if not any(metric.weight for metric in self.all_metrics):
            raise ValueError("metric.weight is 0 and no other metric has weight. Give one some.")
        if self.metric.scorer is None and self.traits.has_baseline:
            _check_builtin("metric", self.metric)
            for index, metric in enumerate(self.other_metrics):
                _check_builtin(f"other_metrics.{index}", metric)
        return self


def _with_implied_sections(given: dict[str, Any]) -> dict[str, Any]:
    """A check or rubric task has nothing to train, and its kind fixes its metric."""
    kind = given.get("kind", "improve")
    for section, unset in (("check", None), ("rubric", Rubric().model_dump())):
        if given.get(section, unset) != unset and kind != section:
            raise ValueError(f'has [{section}], but its kind is {kind!r}. Set kind = "{section}".')
    if kind not in ("check", "rubric"):
        return given
    for section in ("commands", "metric", "other_metrics", "data", "parameters"):
        if section in given:
            raise ValueError(f"has [{section}], which a {kind} task does not use. Remove it.")
    if kind == "check" and "check" not in given:
        raise ValueError("has no [check]. Add it, with the `command` that exercises the work.")
    if kind == "check":
        command = Check.model_validate(given["check"]).command
    else:
        command = "true" if Rubric.model_validate(given.get("rubric", {})).code_only else _REPRODUCE
    return given | {
        "commands": {"train": "true", "predict": command},
        "metric": {"name": kind, "direction": "max", "published": 1},
    }


def _check_builtin(section: str, metric: OtherMetric) -> None:
    if metric.name not in metrics.NAMES:
        raise ValueError(
            f"{section}.name is {metric.name!r:.60}, which is not built in. "
            f"{_suggest(metric.name, metrics.NAMES)}Use one of {', '.join(metrics.NAMES)}, "
            'or add scorer = "score.py" to [metric].'
        )
    known = metrics.builtin(metric.name)
    if metric.direction != known.direction:
        better = "higher" if known.direction == "max" else "lower"
        raise ValueError(
            f'{section}.direction is "{metric.direction}", but a {better} {metric.name} is better. '
            f'Write "{known.direction}".'
        )
    for field in ("published", "at_least", "at_most"):
        value = getattr(metric, field, None)
        if value is None or known.lowest <= value <= known.highest:
            continue
        is_percent = known.highest == 1 and 1 < value <= 100
        mend = f"If it is a percentage, write {value / 100:g}." if is_percent else "Correct it."
        raise ValueError(
            f"{section}.{field} is {value:g}, but {metric.name} runs from {known.lowest:g} to "
            f"{known.highest:g}. {mend}"
        )
