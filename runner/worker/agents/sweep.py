"""Searches the task's declared parameters on validation data. The control for model agents."""

import json
import shlex
from importlib.metadata import version
from typing import TYPE_CHECKING, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from audit.events import Message, Validated
from runner.worker.spec import RunSpec
from runner.worker.workbench import Workbench
from tasks.errors import BadInput, explain
from tasks.folder import Task
from tasks.schema import Parameter
from tasks.scoring import weighted_improvement

if TYPE_CHECKING:
    from optuna import Trial

Choice = bool | int | float | str | None
_REPEATS_BEFORE_GIVING_UP = 200


class Options(BaseModel, extra="forbid"):
    trials: int = Field(default=25, ge=1)


class Agent:
    version = f"optuna {version('optuna')}"

    def check(self, task: Task, spec: RunSpec) -> None:
        name = task.config.name
        if not task.config.parameters:
            raise BadInput(f"{name} declares nothing to sweep. Add [parameters] to its task.toml.")
        if not task.has_validation:
            raise BadInput(f"The sweep needs validation data. Add val/ to {name}.")
        try:
            Options.model_validate(spec.options)
        except ValidationError as error:
            raise explain("The sweep's options", error) from None

    def work(self, bench: Workbench) -> str:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sweep = _Sweep(bench)
        study = optuna.create_study(
            direction="maximize", sampler=optuna.samplers.TPESampler(seed=bench.spec.seed)
        )
        trials = Options.model_validate(bench.spec.options).trials
        ranges = bench.task.config.parameters
        sweep.measure({})
        repeats = 0
        while len(sweep.tried) <= trials and repeats < _REPEATS_BEFORE_GIVING_UP:
            trial = study.ask()
            choice = {name: _suggest(trial, name, ranges[name]) for name in ranges}
            repeats += json.dumps(choice) in sweep.tried
            merit = sweep.measure(choice)
            failed = optuna.trial.TrialState.FAIL
            study.tell(trial, merit, state=failed if merit is None else None)
        return sweep.report()


class _Best(NamedTuple):
    merit: float
    score: float
    choice: str


class _Sweep:
    """Submits each new best at once, so that the end of the budget loses nothing."""

    def __init__(self, bench: Workbench) -> None:
        self.tried: dict[str, float | None] = {}
        self._bench = bench
        self._untrained = bench.snapshots.take()
        self._sign = 1 if bench.task.config.metric.direction == "max" else -1
        self._first: Validated | None = None
        self._best: _Best | None = None

    def measure(self, choice: dict[str, Choice]) -> float | None:
        """The choice's merit, where higher is better. No choice is the baseline."""
        text = json.dumps(choice)
        if text not in self.tried:
            self.tried[text] = None
            result = self._train_and_validate(text if choice else None)
            if result is None or result.score is None:
                return None
            merit = self.tried[text] = self._merit(result, result.score)
            if self._best is None or merit > self._best.merit:
                self._best = _Best(merit, result.score, text)
                claim = json.dumps({"split": "val", "value": result.score})
                self._bench.shell(_write("claim.json", claim))
                self._bench.submit()
        return self.tried[text]

    def report(self) -> str:
        """Leaves the workspace as it was submitted, and returns the final message."""
        if self._best is None or self._bench.submitted is None:
            text = "No setting gave a validation score."
        else:
            self._bench.snapshots.restore(self._bench.submitted)
            _, score, choice = self._best
            metric = self._bench.task.config.metric.name
            chosen = "the baseline's own" if choice == "{}" else choice
            text = (
                f"Best validation {metric}: {score:.6g}.\n"
                f"Of {len(self.tried)} settings, that was {chosen}."
            )
        self._bench.emit(Message(role="agent", text=text))
        return text

    def _merit(self, result: Validated, score: float) -> float:
        """With several metrics, the weighted improvement by which the run will be judged."""
        config = self._bench.task.config
        self._first = self._first or result
        if config.other_metrics:
            gain = weighted_improvement(config, result.metrics, self._first.metrics)
            if gain is not None:
                return gain
        return self._sign * score

    def _train_and_validate(self, parameters: str | None) -> Validated | None:
        self._bench.snapshots.restore(self._untrained)
        if parameters:
            self._bench.shell(_write("params.json", parameters))
        trained = self._bench.shell(self._bench.task.config.commands.train)
        return self._bench.validate() if trained.exit_code == 0 else None


def _write(file: str, text: str) -> str:
    return f"printf '%s\\n' {shlex.quote(text)} > {file}"


def _suggest(trial: "Trial", name: str, parameter: Parameter) -> Choice:
    low, high = parameter.low, parameter.high
    if low is None or high is None:
        return trial.suggest_categorical(name, parameter.choices or [])
    if isinstance(low, int) and isinstance(high, int):
        return trial.suggest_int(name, low, high, log=parameter.log)
    return trial.suggest_float(name, low, high, log=parameter.log)
