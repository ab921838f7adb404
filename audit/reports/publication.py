"""What goes into an export."""

from dataclasses import dataclass, field

from audit.stats.outcome import Outcome
from audit.stats.results import Results
from audit.trajectory.analysis import Analysis


@dataclass(frozen=True)
class Publication:
    results: Results
    day: str
    assay_version: str
    history: list[str] = field(default_factory=list)
    """Corrections and freezing, in sentences."""
    trajectories: list[tuple[Outcome, Analysis]] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        only = [f"{key} {' or '.join(values)}" for key, values in self.results.only.items()]
        narrowed = [f"Only runs with {', and '.join(only)}."] if only else []
        return [*narrowed, *self.results.notes, *self.history]
