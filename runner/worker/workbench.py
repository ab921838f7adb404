"""Everything that an agent can do in the work stage. All of it is recorded."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from audit.events import Ending, Event, Submitted, Validated
from runner.files import remove_tree, sync_tree
from runner.journal import Journal
from runner.sandbox.base import Sandbox
from runner.worker.budget import Budget
from runner.worker.copying import Copy
from runner.worker.folder import RunFolder
from runner.worker.predicting import predict
from runner.worker.recording import Recorder
from runner.worker.scoring import score
from runner.worker.skills import read_skill
from runner.worker.snapshots import Snapshots
from runner.worker.stages import Stages
from tasks.scoring import Score

if TYPE_CHECKING:
    from runner.worker.gateway.server import Gateway


class WorkOver(BaseException):
    """Raised in an agent's thread once the work has ended. It is not for the agent to catch."""


@dataclass(frozen=True)
class Result:
    exit_code: int | None
    """None if the command ran out of time."""
    output: str

    @property
    def last_line(self) -> str:
        return self.output.strip().rpartition("\n")[2]


class Workbench:
    sandbox: Sandbox
    """Set before the agent starts."""

    def __init__(self, stages: Stages, folder: RunFolder, journal: Journal) -> None:
        self.stages, self.folder = stages, folder
        self.task, self.spec = stages.task, stages.job.spec
        self.workspace = stages.new_folder("workspace") / "repo"
        """On the host. The agent may plant links here: read and write it through the sandbox."""
        replayed = folder.given / "repo"
        Copy().tree(replayed if replayed.is_dir() else self.task.path / "repo", self.workspace)
        self.snapshots = Snapshots(
            folder.snapshots, self.workspace, self.task.config.resources.disk
        )
        self.budget = Budget(self.spec.seconds, self.spec.tokens, self.spec.cost)
        self.recorder = Recorder(self.emit)
        self.skills = [read_skill(folder.skills / name) for name in self.spec.skills]
        self.gateway: Gateway | None = None
        """Set before the agent starts, if the run has a model."""
        self.submit_refusal = ""
        """Why the program `submit` does nothing, under an agent that submits by itself."""
        self.submitted: str | None = None
        self.ending: Ending | None = None
        self.over = threading.Event()
        self._journal: Journal | None = journal
        self._writing = threading.RLock()
        self._validating = threading.Lock()

    def emit(self, event: Event) -> None:
        with self._writing:
            try:
                if self._journal:
                    self._journal.append(event)
            except OSError as error:
                reason = f"the journal could not be written: {error.strerror}"
                self.end(Ending(owner="infrastructure", reason=reason))

    def end(self, ending: Ending) -> None:
        """The first ending stands."""
        with self._writing:
            self.ending = self.ending or ending
        self.over.set()

    def give_up(self, ending: Ending) -> None:
        """The agent's program failed. That is not its fault if the provider was failing."""
        outage = self.gateway.trouble() if self.gateway else None
        self.end(self.budget.exhausted() or outage or ending)

    def check(self) -> None:
        if self.over.is_set():
            raise WorkOver

    def shell(
        self, command: str, timeout: float | None = None, variables: Mapping[str, str] | None = None
    ) -> Result:
        self.check()
        call = self.recorder.begin("bash", {"command": command})
        process = self.sandbox.start(command, call.on_output, variables=variables)
        exit_code = process.wait(timeout)
        if exit_code is None:
            process.kill()
            process.wait()
        call.end(exit_code)
        self.check()
        return Result(exit_code, call.output)

    def validate(self, snapshot: str | None = None) -> Validated:
        """Run the real `predict` and metric on val/, for a held snapshot or for the workspace."""
        with self._validating:
            self.check()
            name = snapshot or self.snapshots.take()
            try:
                result = self._measure(self.snapshots.path(name))
            finally:
                if snapshot is None:
                    self.snapshots.release(name)
            validated = Validated(
                score=result.value, reason=result.reason, metrics=result.metrics, snapshot=name
            )
            self.emit(validated)
            return validated

    def submit(self, snapshot: str | None = None) -> str:
        """Hand in a held snapshot, or the workspace. The last one handed in is scored."""
        self.check()
        if snapshot:
            self.snapshots.hold(snapshot)
        name = snapshot or self.snapshots.take()
        sync_tree(self.snapshots.path(name))
        with self._writing:
            self.check()
            self.emit(Submitted(snapshot=name))
            earlier, self.submitted = self.submitted, name
        if earlier:
            self.snapshots.release(earlier)
        return name

    def close(self) -> None:
        """After this, nothing that the agent still does reaches the journal."""
        with self._validating:
            self.recorder.end_all()
        with self._writing:
            self._journal = None

    def _measure(self, snapshot: Path) -> Score:
        if not self.task.has_validation:
            return Score(None, "this task has no val/ folder, so assay cannot measure validation")
        output = self.stages.new_folder("output")
        # Not a step of the agent's, so what predict prints is only passed on when it fails.
        call = Recorder(lambda _: None).begin("predict", {})
        try:
            if fault := predict(self.stages, snapshot, "val", output, call, self.check):
                return Score(None, f"{fault}\n{call.output[-2000:]}".strip())
            return score(self.task, "val", output, lambda: self.stages)
        finally:
            remove_tree(output)
