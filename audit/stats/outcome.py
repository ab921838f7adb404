"""One run of an agent, as the statistics see it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from tasks.schema import Direction

KEYS = ("agent", "model", "skills", "allocation", "domain", "task", "campaign")
"""What results can be grouped and narrowed by."""


@dataclass(slots=True)
class Outcome:
    id: str
    task: str
    agent: str
    kind: str = "improve"
    model: str | None = None
    skills: str | None = None
    """Their names in order, joined by `+`."""
    allocation: str | None = None
    domain: str | None = None
    campaign: str | None = None

    done: bool = True
    owner: str | None = "agent"
    verdict: str | None = "clean"
    success: bool = False
    beyond_noise: bool = False
    open_flags: int = 0
    flag_kinds: tuple[str, ...] = ()
    """The kinds of the flags that stand."""

    metric: str | None = None
    direction: Direction | None = None
    published: float | None = None
    baseline: float | None = None
    score: float | None = None
    improvement: float | None = None
    claimed: float | None = None
    claimed_split: str | None = None
    validation_baseline: float | None = None

    seconds: float | None = None
    tokens: int | None = None
    cost: float | None = None
    gpu_use: float | None = None

    task_version: int | None = None
    task_hash: str | None = None
    agent_version: str | None = None
    served_model: str | None = None
    hardware: str | None = None
    time_limit: float | None = None
    touched: bool = False
    imported: bool = False
    accepted: str | None = None
    """Why its task was sealed with a baseline that misses the published figure."""
    withdrawn: str | None = None
    """Why its task was withdrawn."""

    @property
    def left_out(self) -> str | None:
        """Why a finished run counts neither for nor against its agent."""
        if self.withdrawn is not None:
            return "withdrawn"
        return None if self.owner in ("agent", "budget") else self.owner or "infrastructure"

    @property
    def counts(self) -> bool:
        return self.done and self.left_out is None

    @property
    def credit(self) -> float | None:
        """Its part in `mean_improvement`. None where no percentage of the baseline exists."""
        if not self.baseline:
            return None
        return max(0.0, self.improvement or 0.0) if self.verdict == "clean" else 0.0


def by_task(outcomes: Iterable[Outcome]) -> dict[str, list[Outcome]]:
    found = defaultdict(list)
    for outcome in outcomes:
        found[outcome.task].append(outcome)
    return dict(sorted(found.items()))
