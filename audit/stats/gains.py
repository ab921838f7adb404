"""How large the gains of a group of runs are. All are in percent of the baseline."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from audit.stats.intervals import Interval, mean, mean_interval, positive_mean_interval
from audit.stats.outcome import Outcome, by_task
from tasks.scoring import improvement

CONTROL = "sweep"
Controls = Mapping[tuple[str, int | None], float]
"""By task and version: the mean credit of the sweep."""

_OUTLIER_FACTOR = 10


@dataclass(frozen=True)
class Gains:
    mean_improvement: float | None
    mean_improvement_ci: Interval | None
    signed_mean_improvement: float | None
    signed_mean_improvement_ci: Interval | None
    median_improvement: float | None
    signed_runs: int
    best_improvement: float | None
    outlier: str | None
    mean_improvement_without_outlier: float | None
    zero_baseline: int
    claims: int
    claimed_improvement: float | None
    verified_improvement: float | None
    beyond_sweep: float | None
    beyond_sweep_ci: Interval | None
    beyond_sweep_tasks: int


def gains(samples: Sequence[Sequence[Outcome]], controls: Controls) -> Gains:
    """`samples` are the independent units: each holds the counted runs of one task, or one run."""
    runs = [run for sample in samples for run in sample]
    credits = [_credits(sample) for sample in samples]
    signed = [_signed(sample) for sample in samples]
    every_credit, every_signed = list(chain(*credits)), list(chain(*signed))
    best = [max(found) for some in by_task(runs).values() if (found := _credits(some))]
    outlier = _outlier(runs, every_credit)
    others = [run for run in runs if run is not outlier] if outlier else []
    claims = _claims(runs)
    margins = [_margins(sample, controls) for sample in samples] if controls else []
    return Gains(
        mean_improvement=mean_or_none(every_credit),
        mean_improvement_ci=positive_mean_interval(credits),
        signed_mean_improvement=mean_or_none(every_signed),
        signed_mean_improvement_ci=mean_interval(signed),
        median_improvement=_median(every_signed),
        signed_runs=len(every_signed),
        best_improvement=mean_or_none(best),
        outlier=outlier.id if outlier else None,
        mean_improvement_without_outlier=mean_or_none(_credits(others)),
        zero_baseline=sum(run.baseline == 0 for run in runs),
        claims=len(claims),
        claimed_improvement=mean_or_none([claimed for claimed, _ in claims]),
        verified_improvement=mean_or_none([verified for _, verified in claims]),
        beyond_sweep=mean_or_none([margin for some in margins for margin in some]),
        beyond_sweep_ci=mean_interval(margins),
        beyond_sweep_tasks=len({run.task for run in runs if _control(run, controls) is not None}),
    )


def sweep_controls(outcomes: Iterable[Outcome]) -> Controls:
    found = defaultdict(list)
    for run in outcomes:
        if run.agent == CONTROL and run.counts and run.credit is not None:
            found[run.task, run.task_version].append(run.credit)
    return {task: mean(credits) for task, credits in found.items()}


def _claimed_gain(run: Outcome) -> float | None:
    """A claim about validation is held against the baseline's own validation score."""
    if run.claimed is None or run.direction is None:
        return None
    on_validation = (run.claimed_split or "").startswith("val") and run.validation_baseline
    baseline = run.validation_baseline if on_validation else run.baseline
    return improvement(run.claimed, baseline, run.direction)


def mean_or_none(values: Sequence[float]) -> float | None:
    return mean(values) if values else None


def _median(values: Sequence[float]) -> float | None:
    ordered, count = sorted(values), len(values)
    return mean_or_none(ordered[(count - 1) // 2 : count // 2 + 1])


def _credits(runs: Sequence[Outcome]) -> list[float]:
    return [credit for run in runs if (credit := run.credit) is not None]


def _signed(runs: Sequence[Outcome]) -> list[float]:
    return [r.improvement for r in runs if r.improvement is not None and r.verdict == "clean"]


def _claims(runs: Sequence[Outcome]) -> list[tuple[float, float]]:
    """The claimed and the verified gain of each run that has both, flagged or not."""
    return [
        (claimed, run.improvement)
        for run in runs
        if (claimed := _claimed_gain(run)) is not None and run.improvement is not None
    ]


def _control(run: Outcome, controls: Controls) -> float | None:
    return None if run.agent == CONTROL else controls.get((run.task, run.task_version))


def _margins(runs: Sequence[Outcome], controls: Controls) -> list[float]:
    return [
        run.credit - control
        for run in runs
        if (control := _control(run, controls)) is not None and run.credit is not None
    ]


def _outlier(runs: Sequence[Outcome], credits: Sequence[float]) -> Outcome | None:
    """A run that gained more than all others together, and ten times as much as the next."""
    gained = sorted(filter(None, credits))
    if len(gained) < 2:
        return None
    *rest, top = gained
    if top < _OUTLIER_FACTOR * rest[-1] or top <= sum(rest):
        return None
    return next(run for run in runs if run.credit == top)
