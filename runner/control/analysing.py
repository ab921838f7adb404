"""The trajectory of one of assay's own runs."""

from audit.events import StageStarted, Telemetry, Validated, WorkEnded
from audit.model import Model
from audit.trajectory.analysis import Analysis, analyse
from audit.trajectory.trace import Trace, Validation
from audit.transcripts import steps_from_journal
from runner.control.evidence import workspace
from runner.control.integrity import trusted_entries
from runner.store import Store, events
from runner.store.run import Run
from runner.worker.folder import RunFolder
from tasks.errors import BadInput
from tasks.folder import load_task


def analyse_run(store: Store, run: Run, model: Model | None = None) -> Analysis:
    """A live run is analysed as far as it has come."""
    if run.imported:
        raise BadInput(f"{run.id} was imported, and has no steps to analyse.")
    if run.started_at is None:
        raise BadInput(f"{run.id} has not started, so it has no steps. See `assay runs show`.")
    return analyse(_trace(store, run), model)


def _trace(store: Store, run: Run) -> Trace:
    task = load_task(store.home.task(str(run.task_hash)))
    worked = events.latest(store, run, WorkEnded)
    stages = events.of_type(store, run, StageStarted)
    readings = [gpu for _, _, it in events.of_type(store, run, Telemetry) for gpu in it.gpus]
    return Trace(
        steps=steps_from_journal(trusted_entries(store, run)),
        validations=_validations(store, run),
        before=task.path / "repo",
        after=workspace(store, run),
        train=task.config.commands.train if task.config.traits.has_baseline else "",
        direction=run.direction or "max",
        validation_baseline=run.validation_baseline,
        final_message=worked.message if worked else "",
        started=stages[0][1] if stages else run.started_at or 0.0,
        seconds=run.seconds,
        time_limit=run.time_limit,
        cpu_seconds=run.cpu_seconds,
        cores=run.hardware.get("cores"),
        gpu_use=[gpu.utilisation for gpu in readings if gpu.utilisation is not None],
    )


def _validations(store: Store, run: Run) -> list[Validation]:
    snapshots = RunFolder(store.home.run(run.id)).snapshots
    found = []
    for step, time, event in events.of_type(store, run, Validated):
        kept = event.snapshot and (snapshots / event.snapshot).is_dir()
        found.append(
            Validation(step, time, event.score, snapshots / event.snapshot if kept else None)
        )
    return found
