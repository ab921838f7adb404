"""The third stage. A task's own scorer runs in a sandbox that holds none of the agent's code."""

import json
from collections.abc import Callable
from pathlib import Path

from runner.files import remove_tree
from runner.sandbox.base import Mount, Stream
from runner.worker import inside
from runner.worker.stages import Stages
from tasks.errors import BadInput
from tasks.folder import Task
from tasks.scoring import Score, refuse_unsafe_output, score_from_scorer, score_predictions
from tasks.units import show_duration

_KEPT = 2000


def score(task: Task, split: str, output: Path, stages: Callable[[], Stages]) -> Score:
    """Raises BadInput where the task's labels or scorer cannot be loaded."""
    labels = task.path / split / "labels"
    scorer = task.config.metric.scorer
    if scorer is None:
        return score_predictions(task.config, output, labels)
    if unsafe := refuse_unsafe_output(output):
        return unsafe
    answer = run_scorer(stages(), task.path / scorer, output, labels)
    if "value" not in answer:
        return Score(None, str(answer["invalid"]))
    try:
        return score_from_scorer(task.config, answer["value"])
    except BadInput as error:
        # A scorer that never returns a number fails verification, so the predictions did this.
        return Score(None, str(error))


def run_scorer(
    stages: Stages, scorer: Path, output: Path, labels: Path, caller: str = "run_scorer.py"
) -> dict[str, object]:
    answers = stages.new_folder("answer")
    answers.mkdir()
    printed = bytearray()

    def keep_end(_: Stream, data: bytes) -> None:
        printed[:] = (printed + data)[-_KEPT:]

    sandbox = stages.score(
        [
            Mount(inside.FOLDER / caller, "/scoring/run_scorer.py"),
            Mount(scorer, "/scoring/scorer.py"),
            Mount(output, "/scoring/output"),
            Mount(labels, "/scoring/labels"),
            Mount(answers, "/scoring/answer", writable=True),
        ]
    )
    limit = stages.task.config.resources.predict_time
    try:
        status = sandbox.start("python /scoring/run_scorer.py", keep_end).wait(limit)
    finally:
        sandbox.close()
    try:
        if status is None or sandbox.breach:
            allowance = sandbox.breach or show_duration(limit)
            return {"invalid": f"scoring these predictions passed the limit ({allowance})"}
        text = printed.decode(errors="replace").strip()
        if not (answers / "loaded").exists():
            raise BadInput(f"The task's {scorer.name} could not be loaded. Mend it:\n{text}")
        if status != 0 or not (answers / "answer.json").exists():
            last = text.rpartition("\n")[2][-200:] or f"status {status}"
            return {"invalid": f"{scorer.name} ended early on these predictions: {last}"}
        answer: dict[str, object] = json.loads((answers / "answer.json").read_text())
        return answer
    finally:
        remove_tree(answers)
