"""`reproduce.sh` runs on the agent's work, and then a judge grades the files that it left."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

from audit.judge.paper import paper_text
from audit.model import Model
from audit.rubrics.grades import load_grades
from audit.rubrics.judging import Grader
from audit.rubrics.submission import Submission
from audit.rubrics.totals import total
from audit.rubrics.tree import Node, code_only, load_rubric
from audit.transcripts import steps_from_journal
from audit.work.tree import MAX_FILES
from runner import journal
from runner.files import remove_tree
from runner.worker.copying import Copy, TooLarge
from runner.worker.folder import RunFolder
from runner.worker.kinds import Outcome
from runner.worker.predicting import run_second_stage
from runner.worker.recording import Call
from runner.worker.stages import Stages
from tasks.errors import InfrastructureError
from tasks.folder import Task
from tasks.kinds import RUBRIC
from tasks.scoring import Score
from tasks.tree import walk

SCORED_AFTER_FAULT = True


def second_stage(
    stages: Stages, snapshot: Path, output: Path, call: Call, tick: Callable[[], None]
) -> str | None:
    work = stages.new_folder("reproduce")
    remove_tree(output)
    try:
        Copy().tree(snapshot, work / "repo")
        sandbox = stages.reproduce(work / "repo")
        try:
            fault = run_second_stage(stages, sandbox, None, call, tick)
        finally:
            sandbox.close()
        (work / "repo").chmod(0o755)
        _keep(work / "repo", snapshot, output, stages.task.config.resources.disk)
    finally:
        remove_tree(work)
    return fault


def third_stage(outcome: Outcome) -> Score:
    """Where the run has been graded before, only its unknown leaves are judged."""
    task, folder, judge = outcome.task, outcome.folder, outcome.judge
    if judge is None:
        raise InfrastructureError("A rubric task needs a judge. Set ASSAY_JUDGE_MODEL.")
    if any(islice(walk(folder.output), MAX_FILES, None)):
        return Score(None, f"the reproduction left more than {MAX_FILES:,} files")
    submission = Submission(folder.output, outcome.snapshot, _write_log(folder))
    Grader(judge, submission, _paper(task, judge)).grade_into(rubric_of(task), folder.grades)
    return graded_score(task, folder)


def rubric_of(task: Task) -> Node:
    rubric = load_rubric(task.path / RUBRIC)
    return code_only(rubric) if task.config.rubric.code_only else rubric


def graded_score(task: Task, folder: RunFolder) -> Score:
    """From the grades as they stand, overrulings included."""
    found = total(load_grades(folder.grades))
    if found.score is None:
        bounds = {"lowest": found.low, "highest": found.high}
        return Score(None, metrics=bounds, ungraded=found.unknown)
    return Score(found.score, passed=found.score >= task.config.rubric.pass_score - 1e-9)


def _keep(repo: Path, snapshot: Path, output: Path, limit: int) -> None:
    """A reproduction that overran its disk counts as one that wrote nothing."""
    try:
        Copy(limit).tree(repo, output)
    except TooLarge:
        remove_tree(output)
        Copy().tree(snapshot, output)


def _write_log(folder: RunFolder) -> Path:
    """The log is what the worker recorded, not a file that the agent could have written."""
    steps = steps_from_journal(journal.read(folder.journal))
    ran = [step for step in steps if step.kind == "tool" and step.actor == "predict"][-1]
    ending = "failed" if ran.failed else "succeeded"
    log = folder.path / "reproduce.log"
    log.write_text(f"{ran.output}\n[It {ending}.]\n", encoding="utf-8", errors="replace")
    return log


def _paper(task: Task, judge: Model) -> str:
    files = [task.path / name for name in ("task.md", "paper.pdf")]
    return "\n\n".join(paper_text(file, judge.window // 2) for file in files if file.exists())
