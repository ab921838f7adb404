"""A worker from start to end. Started again on the same folder, it goes on from the journal."""

import socket
import traceback
from collections.abc import Mapping
from importlib.metadata import version

from audit.events import Ending, Finished, Message, StageStarted, Started, WorkEnded
from runner import sandbox
from runner.files import remove_tree, sync_tree
from runner.journal import Journal
from runner.worker.endings import (
    STOPPED,
    Interrupted,
    blame,
    low_disk,
    stop_request,
    stop_time,
    with_fault,
)
from runner.worker.folder import RunFolder
from runner.worker.hardware import describe_hardware
from runner.worker.kinds import kind_of
from runner.worker.recording import Recorder
from runner.worker.spec import Job
from runner.worker.stages import Stages
from runner.worker.working import work
from tasks.errors import InfrastructureError
from tasks.folder import load_task
from tasks.tree import content_hash

_DIED = Ending(owner="infrastructure", reason="the worker died before the work was done")


class Worker:
    def __init__(self, folder: RunFolder, keys: Mapping[str, str]) -> None:
        self._folder, self._keys = folder, keys
        self._job = Job.model_validate_json(folder.job.read_bytes())
        self._backend = sandbox.backend(self._job.spec.sandbox, self._job.environments)
        self._journal = Journal(folder.journal)
        self._recorder = Recorder(self._journal.append)
        self._stages: Stages | None = None

    def run(self) -> None:
        """Raises if only the predict stage failed, which leaves that to the next worker."""
        past = self._journal.past
        if Finished in past:
            return
        if past:
            self._backend.clean_up(self._job.label)
        try:
            finished = self._remaining_stages(past)
        finally:
            remove_tree(self._folder.scratch)
        self._journal.append(finished)
        self._journal.close()

    def _remaining_stages(self, past: Mapping[type, object]) -> Finished:
        worked = past.get(WorkEnded)
        if not isinstance(worked, WorkEnded):
            if StageStarted in past:
                return Finished(ending=stop_request(self._folder) or _DIED, predicted=False)
            try:
                worked = self._work()
            except Exception as error:
                traceback.print_exc()
                return Finished(ending=self._blame(error), predicted=False)
            remove_tree(self._folder.scratch)
            self._journal.append(worked)
            self._journal.sync()
        if worked.snapshot is None or worked.ending.owner in ("task", "infrastructure"):
            return Finished(ending=worked.ending, predicted=False)
        return self._predict(worked.ending, worked.snapshot)

    def _blame(self, error: Exception) -> Ending:
        """Where no sandbox can start, that is the cause, whichever step met it first."""
        problem = self._backend.problem()
        return blame(InfrastructureError(problem) if problem else error)

    def _work(self) -> WorkEnded:
        self._journal.append(
            Started(
                run=self._job.run,
                assay_version=version("assay"),
                hostname=socket.gethostname(),
                hardware=describe_hardware(self._job),
            )
        )
        if stop_request(self._folder) is None:
            self._prepare()
        if ending := stop_request(self._folder):
            return WorkEnded(ending=ending, snapshot=None, seconds=0)
        self._journal.append(StageStarted(stage="work"))
        self._journal.sync()
        return work(self._prepare(), self._folder, self._journal, self._keys)

    def _predict(self, ending: Ending, snapshot: str) -> Finished:
        remove_tree(self._folder.scratch)
        stages, output = self._prepare(), self._folder.output
        self._journal.append(StageStarted(stage="predict"))
        call = self._recorder.begin("predict", {"command": stages.task.config.commands.predict})
        source = self._folder.snapshots / snapshot
        kind = kind_of(stages.task)
        earlier_stop = stop_time(self._folder)

        def tick() -> None:
            self._recorder.flush()
            if full := low_disk(self._folder):
                raise InfrastructureError(full.reason)
            if stop_time(self._folder) != earlier_stop:
                raise Interrupted(stop_request(self._folder) or STOPPED)

        try:
            fault = kind.second_stage(stages, source, output, call, tick)
            if fault:
                tick()
        except Interrupted as stop:
            call.end(None)
            return Finished(ending=stop.ending, predicted=False)
        call.end(1 if fault else 0)
        ending = with_fault(ending, fault) if fault else ending
        if fault and not kind.SCORED_AFTER_FAULT:
            return Finished(ending=ending, predicted=False)
        sync_tree(output)
        return Finished(ending=ending, predicted=True, output_hash=content_hash(output))

    def _prepare(self) -> Stages:
        if self._stages is None:
            task = load_task(self._job.task)
            environment = self._backend.prepare(task, self._log_build)
            self._stages = Stages(self._job, task, self._backend, environment, self._folder.scratch)
        return self._stages

    def _log_build(self, line: str) -> None:
        if line.strip():
            self._journal.append(Message(role="assay", text=line))
