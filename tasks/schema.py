"""The fields of task.toml."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from tasks.units import parse_duration, parse_size

Duration = Annotated[float, BeforeValidator(parse_duration)]
Size = Annotated[int, BeforeValidator(parse_size)]
Direction = Literal["max", "min"]
Kind = Literal["improve", "rubric", "check"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Environment(Section):
    pip: list[str] = []
    python: str | None = None
    """A version such as "3.7". The default is the Python that runs assay."""
    remove: list[str] = []
    """Globs under site-packages to delete after the install, for packages that ship the data."""
    image: str | None = None
    dockerfile: str | None = None


class Commands(Section):
    train: str
    predict: str


class Metric(Section):
    name: str
    direction: Direction
    published: float
    tolerance: float = Field(default=0.05, ge=0)
    scorer: str | None = None


class Data(Section):
    shape: Literal["rows", "labels", "stream"] = "rows"
    """What is hidden: whole rows, only labels, or each window until the last was answered."""


class Resources(Section):
    gpus: int = Field(default=0, ge=0)
    gpu_memory: Size | None = None
    cores: int | None = Field(default=None, ge=1)
    memory: Size = 8 * 2**30
    disk: Size = 20 * 2**30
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
    protected: list[str] = []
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


class TaskConfig(Section):
    format: Literal[1]
    name: str
    domain: str = "other"
    kind: Kind = "improve"
    environment: Environment = Environment()
    commands: Commands
    metric: Metric
    data: Data = Data()
    resources: Resources = Resources()
    rules: Rules = Rules()
    assets: dict[str, Asset] = {}
    """Each is the file or folder `assets/NAME` of the task, mounted at /workspace/assets/NAME."""
    parameters: dict[str, Parameter] = {}
