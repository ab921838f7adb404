"""What a worker is told."""

from pathlib import Path

from pydantic import BaseModel, JsonValue


class RunSpec(BaseModel, frozen=True):
    """What to run. It is fixed when the run is queued, and holds no key."""

    agent: str
    command: str | None = None
    model: str | None = None
    skills: list[str] = []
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
