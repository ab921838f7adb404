"""A transcript, as each format's reader fills it in."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from audit.steps import Step
from audit.transcripts.clip import clip
from audit.transcripts.loose import Record
from audit.transcripts.tools import call_step
from tasks.errors import BadInput

MAX_STEPS = 1_000_000

Speaker = Literal["system", "user", "agent", "thinking"]


def speaker(role: object) -> Speaker:
    if role in ("assistant", "agent"):
        return "agent"
    return "user" if role == "user" else "system"


@dataclass
class Transcript:
    path: Path
    format: str = ""
    steps: list[Step] = field(default_factory=list)
    tools: Counter[str] = field(default_factory=Counter)
    """Each call that the model made counts once, whether or not it ran."""
    unknown: Counter[str] = field(default_factory=Counter)
    """The records that were skipped, by their type."""
    gaps: list[str] = field(default_factory=list)
    """What is known to be missing: a cut end, damaged lines, a file that is named but absent."""
    tokens: int | None = None
    cost: float | None = None
    # New steps take these three from the record that is being read.
    time: float | None = None
    actor: str = ""
    line: int | None = None
    calls: dict[str, Step] = field(default_factory=dict, repr=False)

    @property
    def tool_calls(self) -> int:
        return self.tools.total()

    def say(self, speaker: Speaker, text: str) -> None:
        if text.strip():
            self._add(Step(len(self.steps) + 1, speaker, text=text))

    def call(self, call: str, tool: str, arguments: Record, *, counted: bool = True) -> Step:
        """With `counted` off, the step is something that ran but was not a call of the model's."""
        step = self._add(call_step(len(self.steps) + 1, tool, arguments))
        if call:
            self.calls[call] = step
        if counted:
            self.tools[tool] += 1
        return step

    def answer(
        self, call: str | Step, output: str, exit_code: int | None = None, *, failed: bool = False
    ) -> None:
        """Add a result to its call. One whose call is not known becomes a step of its own."""
        step = self.calls.get(call) if isinstance(call, str) else call
        if step is None:
            self.say("system", clip(output))
            return
        step.output = clip(f"{step.output}\n{output}" if step.output else output)
        self._note_line(step)
        if exit_code is not None:
            step.exit_code = exit_code
        step.failed = failed or bool(step.exit_code)
        if step.time is not None and self.time is not None and self.time > step.time:
            step.seconds = round(self.time - step.time, 3)

    def conclude(self, text: str) -> None:
        """The final message, which most formats have already given once."""
        last = next((step for step in reversed(self.steps) if step.kind == "agent"), None)
        if last and last.text.strip() == text.strip():
            self._note_line(last)
        else:
            self.say("agent", text)

    def spend(self, tokens: int | None = None, cost: float | None = None) -> None:
        if tokens:
            self.tokens = (self.tokens or 0) + tokens
        if cost is not None:
            self.cost = (self.cost or 0.0) + cost

    def skip(self, kind: object) -> None:
        self.unknown[kind[:80] if kind and isinstance(kind, str) else "untyped"] += 1

    def may_follow(self, file: Path) -> bool:
        """Whether a file that the transcript names is there, inside the transcript's own folder."""
        with suppress(OSError, ValueError, RuntimeError):
            if file.resolve().is_relative_to(self.path.parent.resolve()) and file.is_file():
                return True
        self.gaps.append(f"{file.name} is named, but is not in the transcript's folder.")
        return False

    def _note_line(self, step: Step) -> None:
        if self.line and step.lines[-1:] != [self.line]:
            step.lines.append(self.line)

    def _add(self, step: Step) -> Step:
        if len(self.steps) == MAX_STEPS:
            raise BadInput(f"{self.path} has more than {MAX_STEPS:,} steps. Split the file.")
        step.time, step.actor = self.time, self.actor
        self._note_line(step)
        self.steps.append(step)
        return step
