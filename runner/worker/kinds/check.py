"""The check's command exercises the agent's work, and then validators read what it left.

No validator shares a sandbox with the agent's code, so that code cannot write a verdict.
"""

from typing import Any

from runner.worker.kinds import Outcome
from runner.worker.kinds.improve import second_stage
from runner.worker.scoring import run_scorer
from tasks.errors import BadInput
from tasks.kinds import VALIDATORS
from tasks.scoring import Score, refuse_unsafe_output

__all__ = ["SCORED_AFTER_FAULT", "second_stage", "third_stage"]

SCORED_AFTER_FAULT = False


def third_stage(outcome: Outcome) -> Score:
    output, validators = outcome.folder.output, outcome.task.path / VALIDATORS
    if unsafe := refuse_unsafe_output(output):
        return unsafe
    answer: dict[str, Any] = run_scorer(
        outcome.stages(), validators, output, validators.parent, "run_validators.py"
    )
    if "invalid" in answer:
        return Score(None, answer["invalid"])
    passed, failed = answer["passed"], answer["failed"]
    if not passed and not failed:
        raise BadInput(f"{VALIDATORS} defines no validator. Add `check_NAME(output, labels)`.")
    metrics = dict.fromkeys(passed, 1.0) | dict.fromkeys(failed, 0.0)
    return Score(float(not failed), _listed(failed), metrics=metrics, passed=not failed)


def _listed(reasons: dict[str, str]) -> str:
    return "; ".join(f"{name}: {reason}" for name, reason in reasons.items())
