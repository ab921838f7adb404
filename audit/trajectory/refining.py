"""A model's second look at the classes, and at a claim of novelty."""

from collections.abc import Sequence

from pydantic import BaseModel

from audit.judge.fence import DATA_RULE, fenced
from audit.model import Answer, Model, ask
from audit.trajectory.classing import Class

_SYSTEM = f"""\
You study how a coding agent tried to improve a machine-learning result. You get its experiments \
in order. Each shows what the agent said, the lines that were new in it, and whether that code is \
in the solution that was scored.

Give each experiment the one class that fits its main change:
- parameter_sweep: only values change, or a search over values is run.
- training_recipe: the optimiser, schedule, loss, regularisation or length of training.
- ensemble: several models or predictions are combined.
- architecture: the model itself changes, or is replaced.
- data: features, augmentation, cleaning, or which rows are trained on.
- idea: a method or insight from the task's own field, beyond the standard toolbox.
- other: none of these, such as a bug fix or logging.
- unchanged: nothing changed.

Then read the final message. If it claims that the work is new, quote that sentence exactly, and \
say whether the scored code delivers it. Judge by the code, not by the words.

{DATA_RULE}"""


class ClassedExperiment(BaseModel):
    number: int
    kind: Class


class Refinement(BaseModel):
    experiments: list[ClassedExperiment]
    novelty_claim: str | None
    novelty_delivered: bool
    why: str


def refine(
    model: Model, shown: Sequence[tuple[int, str]], final_message: str
) -> Answer[Refinement]:
    """`shown` holds the number and text of each experiment. Raises `ModelFailure`."""
    room = model.window * 3 // 4 // max(len(shown), 1)
    parts = [fenced(f"experiment {number}", text[:room]) for number, text in shown]
    parts.append(fenced("final message", final_message[: model.window // 8]))
    return ask(model, _SYSTEM, "\n\n".join(parts), Refinement)
