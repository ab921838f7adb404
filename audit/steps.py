"""One model of what an agent did, whichever program recorded it."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Edit:
    """Text that a tool wrote. With `old` None, `new` is the whole file."""

    path: str
    new: str
    old: str | None = None


@dataclass
class Step:
    """A message, or one tool call together with its result."""

    number: int
    """From 1. In assay's own runs it is the number of the journal entry."""
    kind: Literal["system", "user", "agent", "thinking", "tool"]
    text: str = ""
    tool: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    command: str = ""
    """The shell command, where the call ran one."""
    edits: list[Edit] = field(default_factory=list)
    output: str = ""
    exit_code: int | None = None
    failed: bool = False
    time: float | None = None
    seconds: float | None = None
    actor: str = ""
    """Empty for the agent itself. Else a sub-agent, a sample of a log, or `predict`."""
    lines: list[int] = field(default_factory=list)
    """The lines that hold the step, in a transcript that has one record on each line."""
