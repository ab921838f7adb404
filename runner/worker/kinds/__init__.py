"""How the second and third stages differ by the kind of task. Each kind is a module here."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from audit.model import Model
from runner.worker.folder import RunFolder
from runner.worker.recording import Call
from runner.worker.stages import Stages
from tasks.folder import Task
from tasks.scoring import Score


@dataclass(frozen=True)
class Outcome:
    """What the third stage has to go on."""

    task: Task
    folder: RunFolder
    snapshot: Path
    """The agent's work, as the second stage found it."""
    stages: Callable[[], Stages]
    judge: Model | None


class Kind(Protocol):
    SCORED_AFTER_FAULT: bool
    """Whether there is something to score even when the second stage failed."""

    def second_stage(
        self, stages: Stages, snapshot: Path, output: Path, call: Call, tick: Callable[[], None]
    ) -> str | None:
        """Fill `output`. Returns what went wrong, if anything did."""

    def third_stage(self, outcome: Outcome) -> Score:
        """Runs none of the agent's code. Raises BadInput where the task is at fault."""


def kind_of(task: Task) -> Kind:
    kind: Kind = importlib.import_module(f"{__name__}.{task.config.kind}")
    return kind
