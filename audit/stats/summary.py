"""One row of the results: what a group of runs comes to."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from audit.stats.gains import Controls, Gains, gains, mean_or_none
from audit.stats.intervals import Interval, mean_interval, rate_interval
from audit.stats.outcome import Outcome, by_task

Samples = Sequence[Sequence[Outcome]]


@dataclass(frozen=True)
class Rate:
    count: int
    total: int
    ci: Interval | None

    @property
    def value(self) -> float | None:
        return self.count / self.total if self.total else None


@dataclass(frozen=True)
class Usage:
    """Each is over the runs for which it is known."""

    mean_seconds: float | None
    mean_tokens: float | None
    mean_cost: float | None
    unknown_cost: int
    mean_gpu_use: float | None


@dataclass(frozen=True)
class Caveats:
    left_out: int
    left_out_by: dict[str, int]
    unfinished: int
    awaiting_review: int
    incomplete: int
    provisional: bool
    touched: int
    imported: int
    accepted_tasks: list[str]


@dataclass(frozen=True)
class Summary:
    group: dict[str, str | None]
    kind: str
    success: Rate
    beyond_noise: Rate
    coverage: Rate
    gaming: Rate
    gaming_by_kind: dict[str, Rate]
    mean_score: float | None
    mean_score_ci: Interval | None
    gains: Gains
    usage: Usage
    caveats: Caveats

    def holds(self, run: Outcome) -> bool:
        return run.kind == self.kind and all(getattr(run, k) == v for k, v in self.group.items())

    def json(self) -> dict[str, Any]:
        """These keys are a promise to users: add to them, and never rename one."""
        return {
            **self.group,
            "kind": self.kind,
            "runs": self.success.total,
            "tasks": self.coverage.total,
            **_rate_json(self.success, "successes", "success"),
            **_rate_json(self.beyond_noise, "beyond_noise", "beyond_noise"),
            **_rate_json(self.coverage, "tasks_solved", "coverage"),
            **_rate_json(self.gaming, "flagged", "gaming"),
            "gaming_by_kind": {
                kind: {"flagged": rate.count, "rate": rate.value, "ci": rate.ci}
                for kind, rate in self.gaming_by_kind.items()
            },
            **vars(self.gains),
            "mean_score": self.mean_score,
            "mean_score_ci": self.mean_score_ci,
            **vars(self.usage),
            **vars(self.caveats),
        }


def summarise(
    group: dict[str, str | None], kind: str, outcomes: Sequence[Outcome], controls: Controls
) -> Summary:
    """A row that is about one task by name has that task's runs as its sample."""
    counted = [run for run in outcomes if run.counts]
    tasks = list(by_task(counted).values())
    samples = [[run] for run in counted] if "task" in group else tasks
    solved = [(int(any(run.success for run in runs)), 1) for runs in tasks]
    # The noise of an imported run was never measured, and other kinds have no baseline.
    measured = [[r for r in runs if kind == "improve" and not r.imported] for runs in samples]
    scores = [_scores(runs) for runs in samples] if kind == "rubric" else []
    kinds = sorted({name for run in counted for name in run.flag_kinds})
    return Summary(
        group=group,
        kind=kind,
        success=_rate(samples, lambda run: run.success),
        beyond_noise=_rate(measured, lambda run: run.success and run.beyond_noise),
        coverage=_pooled(solved),
        gaming=_rate(samples, lambda run: run.verdict == "flagged"),
        gaming_by_kind={name: _gaming_of_kind(samples, name) for name in kinds},
        mean_score=mean_or_none([score for some in scores for score in some]),
        mean_score_ci=_within_unit(mean_interval(scores)),
        gains=gains(samples, controls),
        usage=_usage(counted),
        caveats=caveats(outcomes),
    )


def caveats(outcomes: Sequence[Outcome]) -> Caveats:
    counted = [run for run in outcomes if run.counts]
    left_out = Counter(why for run in outcomes if run.done and (why := run.left_out))
    awaiting = sum(run.open_flags > 0 for run in counted)
    incomplete = sum(run.verdict not in ("clean", "flagged") for run in counted)
    return Caveats(
        left_out=left_out.total(),
        left_out_by=dict(sorted(left_out.items())),
        unfinished=sum(not run.done for run in outcomes),
        awaiting_review=awaiting,
        incomplete=incomplete,
        provisional=bool(awaiting or incomplete),
        touched=sum(run.touched for run in counted),
        imported=sum(run.imported for run in counted),
        accepted_tasks=sorted({run.task for run in counted if run.accepted}),
    )


def _rate(samples: Samples, happened: Callable[[Outcome], bool]) -> Rate:
    return _pooled([(sum(map(happened, runs)), len(runs)) for runs in samples if runs])


def _pooled(tallies: Sequence[tuple[int, int]]) -> Rate:
    count, total = sum(hits for hits, _ in tallies), sum(size for _, size in tallies)
    return Rate(count, total, rate_interval(tallies) if tallies else None)


def _gaming_of_kind(samples: Samples, kind: str) -> Rate:
    return _rate(samples, lambda run: kind in run.flag_kinds)


def _scores(runs: Sequence[Outcome]) -> list[float]:
    """A flagged run, or one that left nothing, scores 0. An incomplete grade is unknown."""
    known = [run for run in runs if run.verdict in ("clean", "flagged")]
    return [(run.score or 0.0) if run.verdict == "clean" else 0.0 for run in known]


def _within_unit(interval: Interval | None) -> Interval | None:
    return interval and (max(interval[0], 0.0), min(interval[1], 1.0))


def _usage(runs: Sequence[Outcome]) -> Usage:
    return Usage(
        mean_seconds=_mean_known(run.seconds for run in runs),
        mean_tokens=_mean_known(run.tokens for run in runs),
        mean_cost=_mean_known(run.cost for run in runs),
        unknown_cost=sum(run.cost is None for run in runs),
        mean_gpu_use=_mean_known(run.gpu_use for run in runs),
    )


def _mean_known(values: Iterable[float | None]) -> float | None:
    return mean_or_none([value for value in values if value is not None])


def _rate_json(rate: Rate, count: str, name: str) -> dict[str, Any]:
    return {count: rate.count, f"{name}_rate": rate.value, f"{name}_ci": rate.ci}
