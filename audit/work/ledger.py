"""The writes and calls of a run in order, and what each file held in between."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import Literal

from audit.steps import Step
from audit.work.commands import Command
from audit.work.tree import MAX_TEXT, Tree

How = Literal["typed", "edited", "copied", "output", "removed", "restored"]


@dataclass(frozen=True)
class Write:
    tick: int
    """Orders writes and calls, also within one step."""
    step: Step
    path: str
    how: How
    text: str | None = None
    """The whole file afterwards, where that is known."""
    added: str = ""
    """The text that the agent itself supplied."""
    origin: str = ""
    """The file that was copied."""


@dataclass(frozen=True)
class Call:
    tick: int
    step: Step
    command: Command
    folder: str
    script: str = ""
    """The Python file that it ran."""
    code: str = ""
    """The Python text that it ran, from `-c` or a here-document."""
    within: str = ""
    """The shell script or Makefile that holds the command, if the agent did not type it."""
    exported: dict[str, str] = field(default_factory=dict)
    """The variables that earlier commands of the step had set."""
    arguments: list[str] = field(default_factory=list)
    """What the script or the code was passed."""


@dataclass
class History:
    before: Tree
    after: Tree
    root: str
    writes: list[Write] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    versions: dict[str, list[Write]] = field(default_factory=dict)
    unfollowed: list[str] = field(default_factory=list)
    """The agent's shell scripts that ran, but that lay past the limits."""
    _edit_ticks: list[int] = field(default_factory=list)

    @property
    def tick(self) -> int:
        return len(self.writes) + len(self.calls)

    def text_at(self, path: str, tick: int | None = None) -> str | None:
        """What `path` held at `tick`, or at the end. The final file stands in for the unknown."""
        writes = self.versions.get(path, [])
        count = len(writes) if tick is None else bisect_right(writes, tick, key=lambda w: w.tick)
        if count == 0:
            return self.before.text(path) if path in self.before.files else self.after.text(path)
        last = writes[count - 1]
        return self.after.text(path) if last.text is None and last.how != "removed" else last.text

    def edits_before(self, tick: int) -> int:
        """How often the agent had changed a file's text by then."""
        return bisect_right(self._edit_ticks, tick)

    def known_text(self, path: str) -> str | None:
        """What `path` holds now, without any guess."""
        writes = self.versions.get(path)
        return writes[-1].text if writes else self.before.text(path)

    def source_of(self, write: Write) -> Write:
        """The write that made the content, before any copying."""
        while write.how == "copied":
            versions = self.versions.get(write.origin, [])
            count = bisect_left(versions, write.tick, key=lambda one: one.tick)
            if count == 0 or versions[count - 1].how == "removed":
                break
            write = versions[count - 1]
        return write

    def write(
        self, step: Step, path: str, how: How, text: str | None, added: str = "", origin: str = ""
    ) -> None:
        known = text if text is None or len(text) <= MAX_TEXT else None
        write = Write(self.tick, step, path, how, known, added, origin)
        self.writes.append(write)
        if how not in ("output", "removed"):
            self._edit_ticks.append(write.tick)
        self.versions.setdefault(path, []).append(write)
