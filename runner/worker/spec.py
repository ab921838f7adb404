"""What a worker is told."""

from pathlib import Path

from pydantic import BaseModel, JsonValue

from runner.worker.gateway.prices import Price
from tasks.schema import Duration, Section


class Waiting(Section):
    """The table `gateway` of the settings."""

    patience: Duration = 15 * 60
    """How long a provider may keep failing before that ends the run."""
    give_back: Duration = 3600
    """The most waiting on the provider that is added to a run's time."""


class OwnProgram(BaseModel, frozen=True):
    """An agent from the user's settings."""

    command: str
    resume: str | None = None
    folder: Path | None = None
    variables: dict[str, str] = {}
    version: str = ""


class RunSpec(BaseModel, frozen=True):
    """What to run. It is fixed when the run is queued, and holds no key."""

    agent: str
    command: str | None = None
    model: str | None = None
    program: OwnProgram | None = None
    price: Price | None = None
    waiting: Waiting = Waiting()
    skills: list[str] = []
    skill_folders: dict[str, Path] = {}
    """Where each was copied from. The run reads only its own copy."""
    options: dict[str, JsonValue] = {}
    seed: int = 0
    seconds: float
    tokens: int | None = None
    cost: float | None = None
    sandbox: str
    cores: int | None = None
    memory: int
    token: str
    """Random. It tells this run from one with the same id in another store."""


class Job(BaseModel, frozen=True):
    """A run as placed on one host. The paths are that host's."""

    run: str
    spec: RunSpec
    task: Path
    """The task's folder. It needs no test labels."""
    environments: Path
    gpus: list[str] = []

    @property
    def label(self) -> str:
        return f"{self.run}-{self.spec.token}"
