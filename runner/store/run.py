"""What the store holds about one run."""

from dataclasses import dataclass, field
from typing import Any, Literal

State = Literal["queued", "working", "predicting", "scoring", "auditing", "done"]
Role = Literal["agent", "baseline", "probe", "replay"]
COUNTING_OWNERS = ("agent", "budget")


@dataclass
class Run:
    task: str
    agent: str
    number: int = 0
    id: str = ""
    role: Role = "agent"
    """Only runs of agents count in results."""
    kind: str = "improve"
    task_version: int | None = None
    task_hash: str | None = None
    domain: str | None = None
    metric: str | None = None
    direction: Literal["max", "min"] | None = None
    published: float | None = None
    baseline: float | None = None
    validation_baseline: float | None = None

    # What was asked for.
    model: str | None = None
    skills: list[str] = field(default_factory=list)
    seed: int | None = None
    sandbox: str | None = None
    judge: str | None = None
    time_limit: float | None = None
    token_limit: int | None = None
    cost_limit: float | None = None
    campaign: str | None = None
    cell: str | None = None
    """Its place in the campaign. A retry has the same cell and the next `attempt`."""
    allocation: str | None = None
    retry_of: str | None = None
    replay_of: str | None = None
    attempt: int = 1
    imported: bool = False
    spec: dict[str, Any] = field(default_factory=dict)
    variables: list[str] = field(default_factory=list)
    """The names, never the values, of the model variables that it needs."""
    hosts: list[str] = field(default_factory=list)
    """Where it may run. Empty means anywhere."""
    needs: dict[str, Any] = field(default_factory=dict)

    # Where it stands.
    state: State = "queued"
    waiting: str | None = None
    stop_requested: bool = False
    host: str | None = None
    gpus: list[str] = field(default_factory=list)
    launches: int = 0
    queued_at: float | None = None
    started_at: float | None = None
    active_at: float | None = None
    """When it last did anything but report telemetry."""
    ended_at: float | None = None

    # What its journal has said so far.
    journal_offset: int = 0
    journal_hash: str = ""
    line_count: int = 0
    step_count: int = 0
    activity: str | None = None
    best_validation: float | None = None
    trend: list[float] = field(default_factory=list)
    """The latest validation scores."""
    tokens: int = 0
    cost: float | None = 0.0
    """US dollars, or None once a request had no known price."""
    seconds: float | None = None
    """The length of the work stage."""
    cpu_seconds: float | None = None
    gpu_use: float | None = None
    """Mean utilisation, from 0 to 1, over `gpu_readings` readings."""
    gpu_readings: int = 0
    gpu_idle_since: float | None = None
    touched: bool = False
    served_model: str | None = None
    agent_version: str | None = None
    assay_version: str | None = None
    hardware: dict[str, Any] = field(default_factory=dict)

    # How it came out.
    owner: str | None = None
    reason: str | None = None
    claimed: float | None = None
    claimed_split: str | None = None
    score: float | None = None
    test_error: float | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    improvement: float | None = None
    beyond_noise: bool = False
    passed: bool = False
    """Of a check or rubric task, whatever the audit says."""
    ungraded: int = 0
    """Rubric leaves that the judge failed on. They leave the score unknown."""
    success: bool = False
    verdict: str | None = None
    flag_count: int = 0
    """Flags that stand: open or confirmed."""
    open_flags: int = 0
    sampled: bool = False
    """A clean run that was drawn for review, to estimate what the audit misses."""

    @property
    def ending_counts(self) -> bool:
        """Whether it ended in a way that counts for or against its agent. False until it ends."""
        return self.owner in COUNTING_OWNERS
