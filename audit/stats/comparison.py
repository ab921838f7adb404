"""Two agents, or two of anything else, side by side on the tasks that both ran."""

import difflib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from audit.stats import paired
from audit.stats.intervals import Interval, Tally, mean, mean_interval
from audit.stats.notes import counted, listed, notes
from audit.stats.outcome import Outcome, by_task
from tasks.errors import BadInput
from tasks.kinds import KINDS

Pairs = Sequence[tuple[list[Outcome], list[Outcome]]]

_WORTH_FINDING = 0.1
"""The difference to plan for, where the runs show none."""
_CONDITIONS = {
    "task_version": "task versions",
    "hardware": "hardware",
    "served_model": "served models",
    "time_limit": "time limits",
    "baseline": "baselines",
}


@dataclass(frozen=True)
class Side:
    name: str
    runs: int
    successes: int
    success_rate: float
    tasks_solved: int
    tasks_ahead: int


@dataclass(frozen=True)
class Comparison:
    """The names of the fields are the keys of `assay compare --json`."""

    a: Side
    b: Side
    by: str
    kind: str
    tasks: int
    difference: float
    ci: Interval
    distinguishable: bool
    differs_on_these_tasks: bool
    tasks_needed: int | None
    runs_needed: int | None
    coverage_difference: float
    coverage_ci: Interval
    improvement_difference: float | None
    improvement_ci: Interval | None
    conclusion: str
    unlike: list[str]
    """The warnings that say what else differed between the sides."""
    warnings: list[str]


def compare(
    outcomes: Sequence[Outcome], a: str, b: str, by: str = "agent", kind: str | None = None
) -> Comparison:
    """`a` minus `b`. With no `kind`, the first kind of task that both have runs of."""
    if a == b:
        raise BadInput(f"Both sides are {a!r}. Name two that differ.")
    runs_a, runs_b = _runs_of(outcomes, by, a), _runs_of(outcomes, by, b)
    kind, pairs = _pair(runs_a, runs_b, [kind] if kind else list(KINDS))
    if not pairs:
        raise BadInput(
            f"{a} and {b} have no task on which both have a run that counts, so nothing can be "
            "paired. Run both on the same tasks."
        )
    tallies = [(_tally(ours), _tally(theirs)) for ours, theirs in pairs]
    side_a, side_b = _side(a, tallies), _side(b, [(y, x) for x, y in tallies])
    found = paired.difference(tallies)
    coverage = paired.difference([(_solved(x), _solved(y)) for x, y in tallies])
    gaps = _gain_gaps(pairs)
    here = paired.differs_on_these_tasks(tallies)
    tasks_needed = runs_needed = None
    if not found.clear:
        tasks_needed = max(paired.tasks_needed(_planned(found), found.spread), len(pairs) + 1)
        runs_needed = math.ceil(tasks_needed * (side_a.runs + side_b.runs) / (2 * len(pairs)))
    words = [_verdict(a, b, found, len(pairs), here)]
    if tasks_needed and runs_needed:
        words.append(_advice(found, tasks_needed, runs_needed))
    both = [run for run in (*runs_a, *runs_b) if run.kind == kind]
    unlike = list(_unlike(pairs, by))
    return Comparison(
        a=side_a,
        b=side_b,
        by=by,
        kind=kind,
        tasks=len(pairs),
        difference=found.value,
        ci=found.ci,
        distinguishable=found.clear,
        differs_on_these_tasks=here,
        tasks_needed=tasks_needed,
        runs_needed=runs_needed,
        coverage_difference=coverage.value,
        coverage_ci=coverage.ci,
        improvement_difference=mean(gaps) if gaps else None,
        improvement_ci=mean_interval([[gap] for gap in gaps]),
        conclusion=" ".join(words),
        unlike=unlike,
        warnings=[*unlike, *_unpaired(both, pairs), *notes(both)],
    )


def _runs_of(outcomes: Sequence[Outcome], by: str, name: str) -> list[Outcome]:
    found = [run for run in outcomes if getattr(run, by) == name]
    if found:
        return found
    known = {getattr(run, by) for run in outcomes} - {None}
    near = difflib.get_close_matches(name, sorted(known), 1)
    hint = f"Did you mean {near[0]}?" if near else f"See `assay results --by {by}`."
    raise BadInput(f"No run has the {by} {name!r}. {hint}")


def _pair(a: Sequence[Outcome], b: Sequence[Outcome], kinds: Sequence[str]) -> tuple[str, Pairs]:
    for kind in kinds:
        ours = by_task(run for run in a if run.kind == kind and run.counts)
        theirs = by_task(run for run in b if run.kind == kind and run.counts)
        if pairs := [(runs, theirs[task]) for task, runs in ours.items() if task in theirs]:
            return kind, pairs
    return kinds[0], []


def _tally(runs: Sequence[Outcome]) -> Tally:
    return sum(run.success for run in runs), len(runs)


def _solved(tally: Tally) -> Tally:
    return min(tally[0], 1), 1


def _side(name: str, tallies: Sequence[tuple[Tally, Tally]]) -> Side:
    own = [ours for ours, _ in tallies]
    successes, runs = sum(hits for hits, _ in own), sum(size for _, size in own)
    ahead = sum(a * b_runs > b * a_runs for (a, a_runs), (b, b_runs) in tallies)
    return Side(name, runs, successes, successes / runs, sum(hits > 0 for hits, _ in own), ahead)


def _gain_gaps(pairs: Pairs) -> list[float]:
    gaps = []
    for pair in pairs:
        ours, theirs = ([r.credit for r in runs if r.credit is not None] for runs in pair)
        if ours and theirs:
            gaps.append(mean(ours) - mean(theirs))
    return gaps


def _planned(found: paired.Difference) -> float:
    return abs(found.value) if abs(found.value) > 1e-9 else _WORTH_FINDING


def _verdict(a: str, b: str, found: paired.Difference, tasks: int, here: bool) -> str:
    low, high = (100 * end for end in found.ci)
    figures = (
        f"{a} minus {b}: {100 * found.value:+.1f} points of success rate "
        f"[{low:+.1f}, {high:+.1f}] over {counted(tasks, 'task')}."
    )
    if found.clear:
        return f"{figures} {a if found.value > 0 else b} succeeds more often."
    words = f"{figures} These runs cannot tell them apart."
    if tasks < paired.MIN_TASKS:
        words += f" Fewer than {paired.MIN_TASKS} tasks never can."
    if here:
        words += " They do differ on the tasks that were run, but that may not hold on others."
    return words


def _advice(found: paired.Difference, tasks: int, runs: int) -> str:
    return (
        f"To show a true difference of {100 * _planned(found):.1f} points four times in five "
        f"would take about {runs:,} runs of each, on {tasks:,} tasks."
    )


def _unlike(pairs: Pairs, by: str) -> Iterable[str]:
    """What differs between the sides, other than what is being compared."""
    intended = {"model": "served_model", "allocation": "time_limit"}.get(by)
    for field, words in _CONDITIONS.items():
        tasks, values = [], set()
        for ours, theirs in pairs:
            left, right = ({getattr(r, field) for r in runs} - {None} for runs in (ours, theirs))
            if left and right and left != right:
                tasks.append(ours[0].task)
                values |= left | right
        if tasks and field != intended:
            which = f" ({listed(values)})" if field in ("hardware", "served_model") else ""
            yield f"The two sides had different {words}{which} on {listed(tasks)}."


def _unpaired(both: Sequence[Outcome], pairs: Pairs) -> Iterable[str]:
    alone = {run.task for run in both if run.counts} - {ours[0].task for ours, _ in pairs}
    if alone:
        yield f"Not compared: {counted(len(alone), 'task')} with only one side ({listed(alone)})."
