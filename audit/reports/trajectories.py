"""Many runs' trajectories, put together for the report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from audit.reports import plots
from audit.stats.outcome import Outcome
from audit.trajectory.analysis import PHASES, Analysis, Experiment, gain_by_kind
from audit.trajectory.classing import CLASSES, Class
from audit.trajectory.wording import limit_lines
from tasks.scoring import improvement

Trajectories = Sequence[tuple[Outcome, Analysis]]

MAX_CURVES = 6


@dataclass(frozen=True)
class Habits:
    """Of one agent."""

    agent: str
    runs: int
    experiments: int
    bars: dict[str, dict[Class, float]]
    """The share of each class: in each third of the time, and of the gain."""
    limits: dict[str, int]
    """In how many runs each was found."""


@dataclass(frozen=True)
class Curve:
    """Of one run: each validation as a gain on the baseline, and the best so far."""

    run: Outcome
    axis: plots.Axis
    length: float
    points: list[tuple[Experiment, float, float]]
    """With the gain, and the best gain up to there."""


def habits(trajectories: Trajectories) -> list[Habits]:
    by_agent = defaultdict(list)
    for run, analysis in trajectories:
        by_agent[run.agent].append(analysis)
    return [_habits(agent, analyses) for agent, analyses in sorted(by_agent.items())]


def curves(trajectories: Trajectories) -> list[Curve]:
    """Of the runs that validated most often."""
    drawn = [_curve(run, analysis) for run, analysis in trajectories]
    drawn.sort(key=lambda curve: -len(curve.points))
    return [curve for curve in drawn if len(curve.points) > 1][:MAX_CURVES]


def _habits(agent: str, analyses: Sequence[Analysis]) -> Habits:
    experiments = [it for analysis in analyses for it in analysis.experiments]
    bars = {}
    for phase in PHASES:
        counts = sum((Counter(it.mix_over_time[phase]) for it in analyses), Counter[Class]())
        bars[phase] = _shares({kind: float(count) for kind, count in counts.items()})
    bars["gain"] = _shares(gain_by_kind(experiments))
    limits: dict[str, int] = defaultdict(int)
    for analysis in analyses:
        for name, found, _ in limit_lines(analysis.limits):
            limits[name] += found
    return Habits(agent, len(analyses), len(experiments), bars, dict(limits))


def _shares(amounts: dict[Class, float]) -> dict[Class, float]:
    total = sum(amounts.values())
    return {kind: amounts[kind] / total for kind in CLASSES if amounts.get(kind)}


def _curve(run: Outcome, analysis: Analysis) -> Curve:
    points, best = [], 0.0
    for it in analysis.experiments:
        gain = improvement(it.score, analysis.baseline, run.direction or "max")
        best += it.gain
        if gain is not None and it.seconds is not None:
            points.append((it, gain, best))
    length = max([run.seconds or 0.0, *(it.seconds or 0.0 for it, _, _ in points)]) or 1.0
    gains = [gain for _, gain, _ in points]
    return Curve(run, plots.axis([plots.axis_of_bulk(gains).low, best]), length, points)
