"""The options of each model agent."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError

from runner.worker.spec import RunSpec
from tasks.errors import BadInput, explain
from tasks.schema import Duration, Section

Api = Literal["messages", "chat", "responses"]


class LoopOptions(Section):
    api: Api | None = None
    """The wire format. By default it follows from the model and the variables that are set."""
    effort: str | None = None
    max_output: PositiveInt | None = None
    context: int = Field(default=120_000, ge=1_000)
    """Tokens of conversation to keep."""
    candidates: int = Field(default=1, ge=1, le=8)
    """Next steps to generate, of which the model then picks one."""


class ModularOptions(LoopOptions):
    go_on: NonNegativeInt = 0
    """How many times to tell an agent that quits with time left to go on."""


class SearchOptions(LoopOptions):
    drafts: PositiveInt = 3
    beam: PositiveInt = 2
    debug_depth: NonNegativeInt = 2
    nodes: PositiveInt = 100
    step_turns: PositiveInt = 40


class ProgramOptions(Section):
    effort: str | None = Field(default=None, pattern=r"^[a-z]+$")
    go_on: NonNegativeInt = 0
    grace: Duration = 60
    """How long a program may stay after its final result."""


def check_model_agent(spec: RunSpec, options: type[Section]) -> None:
    if spec.model is None:
        raise BadInput("This agent needs a model. Add one, as in --model claude-sonnet-5-6.")
    try:
        options.model_validate(spec.options)
    except ValidationError as error:
        known = ", ".join(options.model_fields)
        raise BadInput(f"{explain('Option', error)}\nThis agent's options are {known}.") from None
