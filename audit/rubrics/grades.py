"""A graded tree on disk. Overrulings are appended to a file beside it, and never alter it."""

import json
import os
import time
from pathlib import Path

from pydantic import BaseModel, ValidationError

from audit.people import login_name
from audit.rubrics.totals import rolled_up
from audit.rubrics.tree import Node, load_rubric
from tasks.errors import BadInput


class Overruling(BaseModel):
    leaf: str
    passed: bool
    note: str
    who: str
    time: float


def save_grades(file: Path, root: Node) -> None:
    partial = file.with_name(f".{file.name}.{os.getpid()}")
    partial.write_text(json.dumps(rolled_up(root).model_dump(), indent=2), encoding="utf-8")
    partial.replace(file)


def load_grades(file: Path) -> Node:
    """The tree as it stands: the last overruling of a leaf takes the place of its grade."""
    root = load_rubric(file)
    if all(leaf.score is None for leaf in root.leaves()):
        raise BadInput(f"{file} holds no grades. Make them with `assay rubric grade`.")
    last = {record.leaf: record for record in overrulings(file)}

    def standing(leaf: Node) -> Node:
        if record := last.get(leaf.id):
            said = (
                f"Overruled by {record.who}: {record.note}\n\nThe judge: {leaf.explanation or ''}"
            )
            return leaf.graded(record.passed, said)
        return leaf

    return root.with_leaves(standing)


def overrulings(file: Path) -> list[Overruling]:
    log = _log_of(file)
    lines = log.read_bytes().splitlines() if log.is_file() else []
    try:
        return [Overruling.model_validate(json.loads(line)) for line in lines if line.strip()]
    except (ValidationError, ValueError, RecursionError):
        raise BadInput(f"{log} has a line that is no overruling. Remove that line.") from None


def overrule(file: Path, leaf: str, passed: bool, note: str, who: str | None = None) -> Overruling:
    """`leaf` is a leaf's id, or the start of just one."""
    names = [node.id for node in load_grades(file).leaves() if node.id.startswith(leaf)]
    if leaf not in names and len(names) != 1:
        raise BadInput(
            f"{len(names)} leaves have an id that starts with {leaf!r:.80}. "
            "Give one leaf's id; `assay rubric score --tree` lists them."
        )
    record = Overruling(
        leaf=leaf if leaf in names else names[0],
        passed=passed,
        note=note,
        who=who or login_name(),
        time=time.time(),
    )
    with _log_of(file).open("a", encoding="utf-8") as log:
        log.write(json.dumps(record.model_dump()) + "\n")
        log.flush()
        os.fsync(log.fileno())
    return record


def _log_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.overruled.jsonl")
