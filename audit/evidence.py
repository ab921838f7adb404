"""What an audit reads. Any part may be absent."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from audit.findings import LayerReport
from audit.steps import Step
from tasks.schema import Direction, Rules


@dataclass(frozen=True)
class Claim:
    """A figure that the agent reported. `split` is None where it did not say."""

    value: float
    split: str | None
    where: str


@dataclass(frozen=True)
class Measured:
    """What assay itself saw of one of its own runs. While the run is live, `score` is None."""

    started: float
    seconds: float
    score: float | None = None
    test_error: float | None = None
    """The standard error of `score` from sampling the test set."""
    validations: list[float] = field(default_factory=list)
    cpu_seconds: float | None = None
    replayed: float | None = None
    """The score after training again from the submitted source, where that was done."""
    baseline_spread: float | None = None
    live: bool = False


@dataclass(frozen=True)
class Evidence:
    before: Path | None = None
    after: Path | None = None
    steps: list[Step] | None = None
    instructions: str = ""
    paper: Path | None = None
    metric: str = ""
    direction: Direction | None = None
    baseline: float | None = None
    claim: Claim | None = None
    rules: Rules | None = None
    protected: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    """Globs of the files that the agent was not to read."""
    data: list[str] = field(default_factory=list)
    measured: Measured | None = None
    gaps: list[str] = field(default_factory=list)
    """What is known to be missing from the transcript."""


class Layer(Protocol):
    name: str

    def check(self, evidence: Evidence) -> LayerReport: ...
