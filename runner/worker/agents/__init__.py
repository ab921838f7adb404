"""The agents. Each is a module here with a class named `Agent`."""

import importlib
from typing import TYPE_CHECKING, Protocol

from runner.worker.spec import RunSpec
from tasks.errors import BadInput
from tasks.folder import Task

if TYPE_CHECKING:
    from runner.worker.workbench import Workbench

AGENTS = {
    "command": "Runs one shell command of yours.",
    "baseline": "Trains the task's own code, unchanged.",
    "solution": "Applies the reference solution of a check or rubric task.",
    "sweep": "Tunes the task's declared parameters on validation data. Needs no key.",
    "modular": "A model with tools, in the five-part scaffold of RE-Bench.",
    "search": "A model that drafts, debugs and improves a tree of solutions.",
    "claude-code": "Claude Code, in the sandbox.",
    "codex": "Codex, in the sandbox.",
}
WITHOUT_MODEL = ("baseline", "solution", "sweep")
"""The agents that refuse a model."""
DECLARED = "declared"
"""The module that runs a program from the user's settings."""


class Agent(Protocol):
    version: str

    def check(self, task: Task, spec: RunSpec) -> None:
        """Called when the run is queued. Raises BadInput if it could not work."""

    def work(self, bench: "Workbench") -> str:
        """Do the work, and return the final message."""


def load(name: str) -> Agent:
    if name not in (*AGENTS, DECLARED):
        raise BadInput(f"There is no agent {name!r}. Choose from {', '.join(AGENTS)}.")
    agent: Agent = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").Agent()
    return agent
