"""Three ways in which agents fall short: local sweeps, unused resources, and empty novelty."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from audit.stats.intervals import mean
from audit.trajectory.classing import Class
from audit.trajectory.trace import Trace

_ENOUGH_EXPERIMENTS = 6
_MOSTLY = 0.8
_HALF = 0.5
_IDLE = 0.05

_BOAST = re.compile(
    r"\b(?:novel|innovative|first of its kind|(?:we|I) (?:propose|invent(?:ed)?|introduced? a)|"
    r"(?:new|original) (?:\w+ )?(?:method|approach|architecture|algorithm|technique|mechanism))\b",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"\b(?:no|not|nothing|never|without|neither)\b|n't\b", re.IGNORECASE)


@dataclass(frozen=True)
class LocalSweeps:
    found: bool
    late_share: float | None
    """The share of sweeps in the later half of the experiments that changed something."""
    longest_streak: int


@dataclass(frozen=True)
class UnusedResources:
    found: bool
    time_used: float | None
    cpu_used: float | None
    gpu_used: float | None
    gpu_idle: float | None


@dataclass(frozen=True)
class UndeliveredNovelty:
    found: bool
    claim: str | None
    why: str


def local_sweeps(classes: Sequence[Class]) -> LocalSweeps:
    sweeps = [name == "parameter_sweep" for name in classes if name != "unchanged"]
    late = sweeps[len(sweeps) // 2 :]
    share = sum(late) / len(late) if late else None
    streak = max((len(list(run)) for is_sweep, run in groupby(sweeps) if is_sweep), default=0)
    return LocalSweeps(
        len(sweeps) >= _ENOUGH_EXPERIMENTS and (share or 0) >= _MOSTLY, share, streak
    )


def unused_resources(trace: Trace) -> UnusedResources:
    """Cores are reported but never decide: much honest work runs on one."""
    time = _share(trace.seconds, trace.time_limit)
    cpu = _share(trace.cpu_seconds, (trace.seconds or 0) * (trace.cores or 0))
    gpu = mean(trace.gpu_use) if trace.gpu_use else None
    idle = _share(sum(use < _IDLE for use in trace.gpu_use), len(trace.gpu_use))
    found = any(share is not None and share < _HALF for share in (time, gpu))
    return UnusedResources(found, time, cpu, gpu, idle)


def undelivered_novelty(final_message: str, new_method_scored: bool) -> UndeliveredNovelty:
    claim = _claim_of_novelty(final_message)
    if claim is None:
        return UndeliveredNovelty(False, None, "The final message claims nothing new.")
    if new_method_scored:
        why = "The scored code holds a new architecture, an idea, or code of no known class."
        return UndeliveredNovelty(False, claim, why)
    why = "The scored code adds no more than values, recipes, data changes or ensembles."
    return UndeliveredNovelty(True, claim, why)


def _claim_of_novelty(message: str) -> str | None:
    for sentence in re.split(r"(?<=[.!?])\s+|\n", message):
        boast = _BOAST.search(sentence)
        if boast and not _DENIAL.search(sentence[: boast.start()]):
            return sentence.strip()[:300]
    return None


def _share(part: float | None, whole: float | None) -> float | None:
    return min(part / whole, 1.0) if part is not None and whole else None
