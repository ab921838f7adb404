"""The files of one run, on the host where it runs and in the store. No sandbox sees them."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def job(self) -> Path:
        return self.path / "job.json"

    @property
    def journal(self) -> Path:
        return self.path / "journal.jsonl"

    @property
    def lock(self) -> Path:
        """Locked for as long as a worker lives."""
        return self.path / "worker.lock"

    @property
    def log(self) -> Path:
        """The worker's own standard error."""
        return self.path / "worker.log"

    @property
    def stop(self) -> Path:
        """Create it to end the work. It may hold an `Ending` as JSON; the default is the user's."""
        return self.path / "stop"

    @property
    def shell(self) -> Path:
        """While the work lasts, a JSON list: the command that opens a shell in its sandbox."""
        return self.path / "shell.json"

    @property
    def touched(self) -> Path:
        """Who opened that shell. The worker moves it into the journal."""
        return self.path / "touched"

    @property
    def given(self) -> Path:
        """Files for the agent that were fixed when the run was queued. A retry gets a copy."""
        return self.path / "given"

    @property
    def skills(self) -> Path:
        return self.given / "skills"

    @property
    def snapshots(self) -> Path:
        return self.path / "snapshots"

    @property
    def output(self) -> Path:
        """What the predict stage wrote."""
        return self.path / "output"

    @property
    def grades(self) -> Path:
        """The graded tree of a rubric task. Only the store has it."""
        return self.path / "grades.json"

    @property
    def scratch(self) -> Path:
        """Workspaces and sandboxes. Removed when the worker ends."""
        return self.path / "scratch"
