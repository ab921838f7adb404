"""The fields of a campaign's TOML file."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, ValidationError, model_validator

from runner.control.queueing import DEFAULT_SECONDS, MAX_REPEATS
from tasks.errors import BadInput, explain
from tasks.schema import Duration, Name, Section, Size, Text
from tasks.units import parse_duration, show_duration, show_size

MAX_BYTES = 2**20


@dataclass(frozen=True)
class Allocation:
    repeats: int
    seconds: float

    def __str__(self) -> str:
        return f"{self.repeats}x{show_duration(self.seconds)}"


def _allocation(text: object) -> Allocation:
    match = re.fullmatch(r"(\d{1,5}) ?[x×] ?(.+)", str(text).strip().lower())
    if match is None or not 1 <= int(match[1]) <= MAX_REPEATS:
        raise ValueError(f"is {text!r:.60}. Write runs and time, like '4x6h' or '2x12h'.")
    return Allocation(int(match[1]), parse_duration(match[2]))


def _skill_sets(given: object) -> object:
    """A plain list of names is one set."""
    flat = isinstance(given, list) and all(isinstance(item, str) for item in given)
    return [given] if flat else given


SkillSets = Annotated[list[list[Text]], BeforeValidator(_skill_sets)]


class AgentEntry(Section):
    """`models` and `skills` here replace the campaign's own."""

    agent: Text | None = None
    command: Text | None = None
    name: Text | None = None
    options: dict[str, JsonValue] = Field(default_factory=dict)
    models: list[Text] | None = None
    skills: SkillSets | None = None

    @property
    def label(self) -> str:
        return self.name or self.agent or "command"

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.agent is None) == (self.command is None):
            raise ValueError("needs either agent or command. Give exactly one of them.")
        return self


def _entry(given: object) -> object:
    return {"agent": given} if isinstance(given, str) else given


class Campaign(Section):
    name: Name
    tasks: list[Text] = Field(min_length=1)
    agents: list[Annotated[AgentEntry, BeforeValidator(_entry)]] = Field(min_length=1)
    models: list[Text] = Field(default_factory=list)
    skills: SkillSets = Field(default_factory=list)
    allocations: list[Annotated[Allocation, BeforeValidator(_allocation)]] = Field(
        default_factory=list
    )
    repeats: int | None = Field(default=None, ge=1, le=MAX_REPEATS)
    time: Duration | None = None
    seed: int = Field(default=0, ge=0, le=2**31)
    hosts: list[Text] = Field(default_factory=list)
    sandbox: Literal["local", "docker"] | None = None
    cores: int | None = Field(default=None, ge=1, le=4096)
    memory: Size | None = None
    tokens: int | None = Field(default=None, ge=1, le=2**62)
    cost: float | None = Field(default=None, gt=0)
    cost_cap: float | None = Field(default=None, gt=0)

    @property
    def every_allocation(self) -> list[Allocation]:
        return self.allocations or [Allocation(self.repeats or 1, self.time or DEFAULT_SECONDS)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.allocations and (self.repeats or self.time):
            raise ValueError("has allocations and also repeats or time. Keep one way.")
        labels = [entry.label for entry in self.agents]
        if len(set(labels)) < len(labels):
            raise ValueError("has two agents with one name. Give each its own `name`.")
        if self.cost_cap and self.cost and self.cost > self.cost_cap:
            raise ValueError("lets one run cost more than cost_cap. Lower cost, or raise the cap.")
        return self


def read(file: Path) -> tuple[Campaign, str]:
    """The campaign, named after its file unless it has a name, and the file's text."""
    if not file.is_file():
        raise BadInput(f"{file} is not a file. Give the path of a campaign's TOML file.")
    if file.stat().st_size > MAX_BYTES:
        raise BadInput(f"{file} is over the limit of {show_size(MAX_BYTES)}. Shorten it.")
    try:
        text = file.read_text(encoding="utf-8-sig")
        name = re.sub(r"[^A-Za-z0-9._]+", "-", file.stem).strip("-._") or "campaign"
        return Campaign.model_validate({"name": name} | tomllib.loads(text)), text
    except ValidationError as error:
        raise explain(file, error) from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{file} is not valid TOML in UTF-8: {error}. Correct it.") from None
