"""The agents that a user can name: assay's own, and those in settings.toml."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import Field, JsonValue, RootModel, model_validator

from runner.home import Home
from runner.settings import read_table
from runner.worker.agents import AGENTS
from runner.worker.agents.outside.packages import PACKAGES
from tasks.errors import BadInput
from tasks.schema import Section


class Declared(Section):
    """A program of the user's, or one of assay's agents under a name of its own."""

    description: str = ""
    base: str | None = None
    command: str | None = None
    resume: str | None = None
    folder: Path | None = None
    variables: dict[str, str] = Field(default_factory=dict)
    version: str = ""
    model: str | None = None
    skills: list[str] = Field(default_factory=list)
    options: dict[str, JsonValue] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_one_kind(self) -> "Declared":
        if bool(self.base) == bool((self.command or "").strip()):
            raise ValueError("needs either `command` or `base`. Give one of them.")
        if self.base and self.base not in AGENTS:
            raise ValueError(f"has the base {self.base!r}. Choose from {', '.join(AGENTS)}.")
        own = self.model_fields_set & {"resume", "folder", "variables", "version"}
        if self.base and own:
            raise ValueError(f"has `{min(own)}`, which goes only with `command`. Remove it.")
        return self


class _Agents(RootModel[dict[str, Declared]]):
    pass


@dataclass(frozen=True)
class Listed:
    name: str
    description: str
    version: str | None = None
    problem: str | None = None


def declared_agents(home: Home) -> dict[str, Declared]:
    found = read_table(home.settings, "agents", _Agents).root
    if taken := found.keys() & AGENTS.keys():
        raise BadInput(
            f"{home.settings} [agents.{min(taken)}] has the name of one of assay's own agents. "
            "Give it another name."
        )
    return found


def list_agents(home: Home) -> list[Listed]:
    listed = []
    for name, description in AGENTS.items():
        package = PACKAGES.get(name)
        absent = package is not None and not package.is_installed(home.cache)
        problem = f"not installed: run `assay agents install {name}`" if absent else None
        listed.append(Listed(name, description, package.version if package else None, problem))
    for name, agent in declared_agents(home).items():
        origin = f"{agent.base}, as set in" if agent.base else "A program from"
        description = agent.description or f"{origin} settings.toml."
        listed.append(Listed(name, description, agent.version or None))
    return listed
