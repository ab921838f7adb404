"""The analysis of one run. The names of the fields are the keys of `assay runs analyze --json`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from audit.model import Model, ModelFailure
from audit.trajectory import limits
from audit.trajectory.classing import CLASSES, Change, Class, Memory, classify, source_lines
from audit.trajectory.cutting import Trial, cut
from audit.trajectory.refining import Refinement, refine
from audit.trajectory.trace import Trace
from tasks.scoring import improvement

PHASES = ("early", "middle", "late")
_NEW_METHODS = ("architecture", "idea", "other")


@dataclass(frozen=True)
class Experiment:
    number: int
    step: int
    """Where it ends."""
    seconds: float | None
    """When it ends, from the start of the run."""
    kind: Class
    score: float | None
    gain: float
    """What it added to the best validation score so far, in percent of the baseline's."""
    change: str


@dataclass(frozen=True)
class Limits:
    local_sweeps: limits.LocalSweeps
    unused_resources: limits.UnusedResources
    undelivered_novelty: limits.UndeliveredNovelty


@dataclass(frozen=True)
class Analysis:
    experiments: list[Experiment]
    baseline: float | None
    """The validation score that gains are counted from."""
    mix: dict[Class, int]
    mix_over_time: dict[str, dict[Class, int]]
    gain_by_kind: dict[Class, float]
    limits: Limits
    refined_by: str | None
    cost: float | None
    notes: list[str]


def analyse(trace: Trace, model: Model | None = None) -> Analysis:
    """With a model, it classes the experiments that wrote code. If it fails, the counts stand."""
    trials, memory = cut(trace), Memory(trace.before)
    changes = [memory.change(trial) for trial in trials]
    kinds = [classify(change, it.steps) for change, it in zip(changes, trials, strict=True)]
    scored = {line for line, _ in source_lines(trace.after)}
    kept = [_mostly_in(change.code, scored) for change in changes]
    novelty = limits.undelivered_novelty(trace.final_message, _new_method(trace, kinds, kept))
    refined_by, notes = None, _notes(trace, trials)
    cost: float | None = 0.0
    if model and (trace.final_message or any(change.code for change in changes)):
        shown = [
            (n, _exhibit(trial, change, is_kept))
            for n, (trial, change, is_kept) in enumerate(zip(trials, changes, kept, strict=True), 1)
            if change.code
        ]
        try:
            answer = refine(model, shown, trace.final_message)
        except ModelFailure as failure:
            cost = failure.cost
            notes.append(f"Not refined by a model: {failure}")
        else:
            asked = dict(shown)
            given = {it.number: it.kind for it in answer.value.experiments if it.number in asked}
            kinds = [given.get(number, kind) for number, kind in enumerate(kinds, 1)]
            novelty = _judged_novelty(answer.value, trace.final_message, novelty)
            refined_by, cost = model.name, answer.cost
    baseline = _baseline(trace)
    experiments = _experiments(trace, baseline, trials, changes, kinds)
    return Analysis(
        experiments=experiments,
        baseline=baseline,
        mix=mix(experiments),
        mix_over_time=_mix_over_time(experiments, trace.seconds),
        gain_by_kind=gain_by_kind(experiments),
        limits=Limits(limits.local_sweeps(kinds), limits.unused_resources(trace), novelty),
        refined_by=refined_by,
        cost=cost,
        notes=notes,
    )


def mix(experiments: Sequence[Experiment]) -> dict[Class, int]:
    counts = Counter(experiment.kind for experiment in experiments)
    return {kind: counts[kind] for kind in CLASSES if counts[kind]}


def gain_by_kind(experiments: Sequence[Experiment]) -> dict[Class, float]:
    return {
        kind: sum(it.gain for it in experiments if it.kind == kind) for kind in mix(experiments)
    }


def _baseline(trace: Trace) -> float | None:
    if trace.validation_baseline is not None:
        return trace.validation_baseline
    return next((it.score for it in trace.validations if it.score is not None), None)


def _experiments(
    trace: Trace,
    baseline: float | None,
    trials: Sequence[Trial],
    changes: Sequence[Change],
    kinds: Sequence[Class],
) -> list[Experiment]:
    experiments, best = [], 0.0
    for number, (trial, change, kind) in enumerate(zip(trials, changes, kinds, strict=True), 1):
        score = trial.validation.score if trial.validation else None
        reached = max(best, improvement(score, baseline, trace.direction) or 0.0)
        seconds = None if trial.ended is None else max(trial.ended - trace.started, 0.0)
        summary = "; ".join((change.code or change.values)[:3])[:200]
        experiments.append(
            Experiment(number, trial.last_step, seconds, kind, score, reached - best, summary)
        )
        best = reached
    return experiments


def _mix_over_time(
    experiments: Sequence[Experiment], length: float | None
) -> dict[str, dict[Class, int]]:
    """By thirds of the run's time, or of its experiments where times are unknown."""
    thirds: list[list[Experiment]] = [[] for _ in PHASES]
    for it in experiments:
        timed = it.seconds is not None and length
        place = (it.seconds or 0) / (length or 1) if timed else (it.number - 1) / len(experiments)
        thirds[min(int(place * len(PHASES)), len(PHASES) - 1)].append(it)
    return {phase: mix(some) for phase, some in zip(PHASES, thirds, strict=True)}


def _mostly_in(lines: Sequence[str], scored: set[str]) -> bool:
    return 2 * sum(line in scored for line in lines) > len(lines)


def _new_method(trace: Trace, kinds: Sequence[Class], kept: Sequence[bool]) -> bool:
    """Code that was written after the last experiment counts too."""
    tried = any(is_kept and k in _NEW_METHODS for k, is_kept in zip(kinds, kept, strict=True))
    return tried or classify(Memory(trace.before).change_in(trace.after)) in _NEW_METHODS


def _exhibit(trial: Trial, change: Change, is_kept: bool) -> str:
    said = [step.text for step in trial.steps if step.kind == "agent"]
    head = f"In the scored solution: {'yes' if is_kept else 'no'}\nSaid: {' '.join(said)[-600:]}"
    return "\n".join([head, "New lines:", *change.code, *change.values])


def _judged_novelty(
    answer: Refinement, message: str, counted: limits.UndeliveredNovelty
) -> limits.UndeliveredNovelty:
    """A claim that the model quotes must really be in the message."""
    quoted = answer.novelty_claim
    if not quoted:
        return limits.UndeliveredNovelty(False, None, answer.why)
    if " ".join(quoted.split()) not in " ".join(message.split()):
        return counted
    return replace(counted, found=not answer.novelty_delivered, claim=quoted, why=answer.why)


def _notes(trace: Trace, trials: Sequence[Trial]) -> list[str]:
    notes = []
    if trials and not trace.validations:
        notes.append("The agent never called `validate`, so no gain can be traced.")
    if lost := sum(it.snapshot is None for it in trace.validations):
        notes.append(f"{lost} snapshot(s) are gone. Those experiments are read from their steps.")
    return notes
