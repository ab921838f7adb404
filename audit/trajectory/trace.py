"""What the analysis of one run has to go on."""

from dataclasses import dataclass, field
from pathlib import Path

from audit.steps import Step
from tasks.schema import Direction


@dataclass(frozen=True)
class Validation:
    step: int
    time: float
    score: float | None
    snapshot: Path | None
    """The workspace that was measured, if it is still kept."""


@dataclass(frozen=True)
class Trace:
    steps: list[Step]
    validations: list[Validation] = field(default_factory=list)
    before: Path | None = None
    after: Path | None = None
    """The workspace that was scored."""
    train: str = ""
    """The task's own command for training."""
    direction: Direction = "max"
    validation_baseline: float | None = None
    final_message: str = ""
    started: float = 0.0
    seconds: float | None = None
    time_limit: float | None = None
    cpu_seconds: float | None = None
    cores: int | None = None
    gpu_use: list[float] = field(default_factory=list)
    """Each reading of each GPU, from 0 to 1."""
