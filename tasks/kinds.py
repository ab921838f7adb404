"""What sets the three kinds of task apart, as data."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["improve", "rubric", "check"]

VALIDATORS = "test/labels/validators.py"
RUBRIC = "test/labels/rubric.json"
SOLUTION = "solution"


@dataclass(frozen=True)
class Traits:
    second_stage: str
    """What messages call the command of the second stage."""
    has_baseline: bool = False
    """Whether a score is a figure that an agent can claim, and that a baseline gives meaning."""
    needs_judge: bool = False
    runs_beside_labels: bool = False
    """Whether the second stage reads test/labels, and so cannot go to another host."""
    needs: tuple[str, ...] = ()
    """What the folder must hold in place of a test split."""


KINDS: dict[str, Traits] = {
    "improve": Traits("predict", has_baseline=True),
    "check": Traits("the check", runs_beside_labels=True, needs=(VALIDATORS, SOLUTION)),
    "rubric": Traits("reproduce.sh", needs_judge=True, needs=(RUBRIC,)),
}
