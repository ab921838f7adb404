"""A rubric, graded or not, as PaperBench writes it."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator

from tasks.errors import BadInput, explain

MAX_BYTES = 256 * 2**20
MAX_DEPTH = 50

Category = Literal["Code Development", "Code Execution", "Result Analysis"]


class Node(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    id: str
    requirements: str
    weight: int | float = Field(ge=0, le=1e12)
    score: float | None = None
    valid_score: bool = True
    task_category: Category | None = None
    finegrained_task_category: str | None = None
    explanation: str | None = None
    judge_metadata: JsonValue = None
    sub_tasks: list["Node"] = []

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        if self.sub_tasks and self.task_category:
            raise ValueError(f"({self.id}) has sub_tasks and a task_category. Remove the category.")
        if not self.sub_tasks and not self.task_category:
            raise ValueError(f"({self.id}) is a leaf with no task_category. Give it one.")
        if not self.sub_tasks and self.valid_score and self.score not in (None, 0, 1):
            raise ValueError(f"({self.id}) is a leaf with the score {self.score}. Give 0 or 1.")
        return self

    @property
    def passed(self) -> bool | None:
        """Of a leaf. None where it was not judged, or its judging failed."""
        return None if self.score is None or not self.valid_score else self.score == 1

    def graded(self, passed: bool | None, explanation: str) -> "Node":
        """An unknown leaf is written as PaperBench writes it: 0, and not valid."""
        grade = {"score": float(bool(passed)), "valid_score": passed is not None}
        return self.model_copy(update=grade | {"explanation": explanation})

    def walk(self, above: tuple["Node", ...] = ()) -> Iterator[tuple[tuple["Node", ...], "Node"]]:
        """Each node in reading order, with its ancestors from the root down."""
        yield above, self
        for child in self.sub_tasks:
            yield from child.walk((*above, self))

    def leaves(self) -> list["Node"]:
        return [node for _, node in self.walk() if not node.sub_tasks]

    def with_leaves(self, change: Callable[["Node"], "Node"]) -> "Node":
        if not self.sub_tasks:
            return change(self)
        children = [child.with_leaves(change) for child in self.sub_tasks]
        return self.model_copy(update={"sub_tasks": children})


def load_rubric(file: Path) -> Node:
    if not file.is_file():
        raise BadInput(f"{file} is not a file. Give the path of a rubric.")
    if file.stat().st_size > MAX_BYTES:
        raise BadInput(f"{file} is over the limit of {MAX_BYTES >> 20} MiB. Split the rubric.")
    try:
        value = json.loads(file.read_bytes())
        # PaperBench's grader wraps the tree in a record of the grading.
        for wrapper in ("judge_output", "graded_task_tree"):
            value = value.get(wrapper, value) if isinstance(value, dict) else value
        root = Node.model_validate(value)
    except ValidationError as error:
        problems = str(explain(file, error)).splitlines()
        raise BadInput("\n".join(line[:500] for line in problems[:5])) from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{file} is not valid JSON: {error}. Correct it.") from None
    if any(len(above) >= MAX_DEPTH for above, _ in root.walk()):
        raise BadInput(f"{file} is more than {MAX_DEPTH} levels deep. Flatten it.")
    ((name, count),) = Counter(node.id for _, node in root.walk()).most_common(1)
    if count > 1:
        raise BadInput(f"{file} uses the id {name!r:.80} {count} times. Give each node its own.")
    return root


def code_only(root: Node) -> Node:
    """The tree without its other leaves, and without any branch that this leaves empty."""
    kept = _pruned(root)
    if kept is None:
        raise BadInput("The rubric has no Code Development leaf. Use the whole rubric.")
    return kept


def _pruned(node: Node) -> Node | None:
    if not node.sub_tasks:
        return node if node.task_category == "Code Development" else None
    children = [kept for child in node.sub_tasks if (kept := _pruned(child))]
    return node.model_copy(update={"sub_tasks": children}) if children else None
