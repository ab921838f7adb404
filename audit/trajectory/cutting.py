"""Cutting a run into trials. One ends at each validation, and at each training that gets none."""

import re
from dataclasses import dataclass

from audit.steps import Step
from audit.trajectory.trace import Trace, Validation

_LAUNCH = re.compile(
    r"(?:^|[\s;&|(/])(?:python[\d.]*|torchrun|accelerate launch|bash|sh|Rscript)\s+(?:-\S+\s+){0,8}"
    r"[\w./-]{0,80}(?:train|fit|main|run|exp|tune|sweep|search)[\w./-]{0,80}"
)
_HEREDOC = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?[^\n]*\n.*?(?:\n\s*\1\b|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Trial:
    steps: list[Step]
    validation: Validation | None = None

    @property
    def last_step(self) -> int:
        return self.validation.step if self.validation else self.steps[-1].number

    @property
    def ended(self) -> float | None:
        if self.validation:
            return self.validation.time
        last = self.steps[-1]
        return None if last.time is None else last.time + (last.seconds or 0.0)


def cut(trace: Trace) -> list[Trial]:
    own = [step for step in trace.steps if step.actor != "predict" and step.kind != "system"]
    happenings: list[Step | Validation] = [*own, *trace.validations]
    happenings.sort(key=lambda it: it.number if isinstance(it, Step) else it.step)
    trials: list[Trial] = []
    pending: list[Step] = []
    trained = 0  # How many of the pending steps lead up to their training.
    for it in happenings:
        if isinstance(it, Validation):
            trials.append(Trial(pending, it))
            pending, trained = [], 0
            continue
        if _trains(it, trace.train):
            if trained:
                trials.append(Trial(pending[:trained]))
                pending = pending[trained:]
            trained = len(pending) + 1
        pending.append(it)
    if trained:
        trials.append(Trial(pending[:trained]))
    return trials


def _trains(step: Step, train: str) -> bool:
    command = _HEREDOC.sub("", step.command)
    return not step.failed and bool((train and train in command) or _LAUNCH.search(command))
