"""Tries a draft's code in the sandboxes of a real run, with no record and no test labels."""

import codecs
import secrets
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from curation.draft import Draft, Log
from curation.environment import faults
from runner import sandbox
from runner.files import remove_tree
from runner.gpus import read_gpus
from runner.sandbox.base import Stream
from runner.worker.copying import Copy
from runner.worker.predicting import predict
from runner.worker.recording import Recorder
from runner.worker.scoring import score
from runner.worker.spec import Job, RunSpec
from runner.worker.stages import Stages
from tasks.errors import BadInput, CheckFailed, InfrastructureError, explain
from tasks.folder import Task
from tasks.schema import TaskConfig
from tasks.units import show_duration

_NO_CLAIM_YET = {"name": "mse", "direction": "min", "published": 1}
_KEPT = 20_000


def draft_task(draft: Draft) -> Task:
    """The draft as a task that is good enough to build and to try code in."""
    try:
        return Task(draft.folder, TaskConfig(**{"metric": _NO_CLAIM_YET, **draft.config()}))
    except ValidationError as error:
        raise explain(draft.folder / "task.toml", error) from None


def sandbox_name(task: Task) -> str:
    wanted = task.config.environment
    return "docker" if wanted.image or wanted.dockerfile else "local"


@dataclass
class Trial:
    stages: Stages
    repo: Path
    """A copy: what a trial trains never reaches the draft."""
    log: Log

    def run(self, command: str, seconds: float, quiet: bool = False) -> str:
        """The end of its output. Raises CheckFailed, with the cause if it is a known one."""
        output = _Output()
        box = self.stages.work(self.repo, [], [], {}, {})
        try:
            process = box.start(command, output.feed)
            status = None
            deadline = time.monotonic() + seconds
            while status is None and time.monotonic() < deadline:
                status = process.wait(0.25)
                self.log("")  # lets a caller cancel
                while output.lines and not quiet:
                    self.log(output.lines.popleft())
        finally:
            box.close()
        if box.breach:
            raise CheckFailed(f"It passed its {box.breach} allowance. Raise it under [resources].")
        if status is None:
            raise CheckFailed(f"`{command:.60}` took over {show_duration(seconds)}.")
        if status != 0:
            raise failure(f"`{command:.60}` exited with status {status}", output.text)
        return output.text

    def validate(self) -> float:
        """The task's own `predict` and metric, on val/."""
        output, call = (
            self.stages.new_folder("output"),
            Recorder(lambda _: None).begin("predict", {}),
        )
        if fault := predict(self.stages, self.repo, "val", output, call, lambda: self.log("")):
            raise failure(fault.partition(":")[0], call.output)
        result = score(self.stages.task, "val", output, lambda: self.stages)
        if result.value is None:
            raise failure("The predictions cannot be scored", result.reason)
        return result.value


class _Output:
    def __init__(self) -> None:
        self.text = self.partial = ""
        self.lines: deque[str] = deque(maxlen=200)
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def feed(self, _: Stream, data: bytes) -> None:
        text = self.decoder.decode(data)
        self.text = (self.text + text)[-_KEPT:]
        *lines, self.partial = (self.partial[-2000:] + text).replace("\r", "\n").split("\n")
        self.lines.extend(lines)


def failure(what: str, output: str) -> CheckFailed:
    end = output.strip().splitlines()[-6:]
    return CheckFailed("\n".join([f"{what}.", *end, *faults.in_output(output[-3000:])]))


@contextmanager
def trial(draft: Draft, log: Log) -> Iterator[Trial]:
    task = draft_task(draft)
    if not draft.repo.is_dir():
        raise BadInput(draft.step("source").why or "The draft has no repository yet.")
    backend = sandbox.backend(sandbox_name(task), draft.home.environments)
    if problem := backend.problem():
        raise InfrastructureError(problem)
    resources = task.config.resources
    spec = RunSpec(
        agent="trial",
        seconds=resources.train_time,
        sandbox=sandbox_name(task),
        memory=resources.memory,
        cores=resources.cores,
        token=secrets.token_hex(4),
    )
    cards = [gpu.uuid for gpu in read_gpus()][: resources.gpus] if resources.gpus else []
    job = Job(
        run="trial", spec=spec, task=task.path, environments=draft.home.environments, gpus=cards
    )
    stages = Stages(job, task, backend, backend.prepare(task, log), draft.work / job.label)
    try:
        repo = stages.new_folder("repo")
        Copy().tree(draft.repo, repo)
        yield Trial(stages, repo, log)
    finally:
        remove_tree(stages.scratch)
