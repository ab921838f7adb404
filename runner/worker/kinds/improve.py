"""`predict` on the test inputs, and then the task's metric."""

from collections.abc import Callable
from pathlib import Path

from runner.worker.kinds import Outcome
from runner.worker.predicting import predict
from runner.worker.recording import Call
from runner.worker.scoring import score
from runner.worker.stages import Stages
from tasks.scoring import Score

SCORED_AFTER_FAULT = False


def second_stage(
    stages: Stages, snapshot: Path, output: Path, call: Call, tick: Callable[[], None]
) -> str | None:
    return predict(stages, snapshot, "test", output, call, tick)


def third_stage(outcome: Outcome) -> Score:
    return score(outcome.task, "test", outcome.folder.output, outcome.stages)
