"""The graded trees of runs on rubric tasks. A run's score and verdict follow each change."""

from pathlib import Path

from audit.rubrics import grades
from audit.rubrics.tree import Node
from runner import keys
from runner.control.finishing import score_output, standing
from runner.control.seals import open_sealed
from runner.store import Store, flags, runs, tasks
from runner.store.run import Run
from runner.store.tasks import TaskRecord
from runner.worker.folder import RunFolder
from runner.worker.kinds.rubric import graded_score
from tasks.errors import BadInput


def grades_file(store: Store, run_id: str) -> Path:
    run = runs.get(store, run_id)
    file = _folder(store, run).grades
    if run.state != "done" or not file.is_file():
        raise BadInput(f"{run.id} has no graded tree. Give a finished run of a rubric task.")
    return file


def graded_tree(store: Store, run_id: str) -> Node:
    return grades.load_grades(grades_file(store, run_id))


def overrule(store: Store, run_id: str, leaf: str, passed: bool, note: str = "") -> Run:
    grades.overrule(grades_file(store, run_id), leaf, passed, note)
    return _follow_grades(store, run_id)


def retry(store: Store, run_id: str) -> Run:
    """Ask the run's judge again about the leaves that it failed on."""
    grades_file(store, run_id)
    run = runs.get(store, run_id)
    score_output(store, run, open_sealed(store.home, _task(store, run)), keys.from_environment())
    return _follow_grades(store, run_id)


def _follow_grades(store: Store, run_id: str) -> Run:
    record = _task(store, runs.get(store, run_id))
    task = open_sealed(store.home, record)
    with store.transaction():
        run = runs.get(store, run_id)
        runs.update(store, run, **standing(record, task, graded_score(task, _folder(store, run))))
        flags.settle(store, run)
    return run


def _task(store: Store, run: Run) -> TaskRecord:
    return tasks.get(store, f"{run.task}@{run.task_version}")


def _folder(store: Store, run: Run) -> RunFolder:
    return RunFolder(store.home.run(run.id))
