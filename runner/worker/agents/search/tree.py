"""The tree of solutions, and the rule for where to grow it next."""

from dataclasses import dataclass, field
from typing import Literal

from audit.events import Node
from runner.worker.agents.options import SearchOptions
from tasks.schema import Direction

Action = Literal["draft", "debug", "improve"]


@dataclass(eq=False)
class Solution:
    name: str
    action: Action
    parent: "Solution | None"
    snapshot: str | None = None
    score: float | None = None
    """Measured by assay on validation data, never read from the model's words."""
    summary: str = ""
    fault: str = ""
    lesson: str = ""
    children: list["Solution"] = field(default_factory=list)

    @property
    def debug_depth(self) -> int:
        return self.parent.debug_depth + 1 if self.parent and self.action == "debug" else 0

    @property
    def headline(self) -> str:
        """The first line of the fault, which names the error."""
        return self.fault.partition("\n")[0][:200]

    def event(self) -> Node:
        measured: Literal["valid", "broken"] = "broken" if self.score is None else "valid"
        return Node(
            node=self.name,
            parent=self.parent and self.parent.name,
            action=self.action,
            state=measured if self.snapshot else "working",
            score=self.score,
            summary=self.headline or self.summary.partition("\n")[0][:200],
            snapshot=self.snapshot,
        )


class Tree:
    def __init__(self, direction: Direction, options: SearchOptions) -> None:
        self.solutions: list[Solution] = []
        self._sign = -1 if direction == "max" else 1
        self._options = options

    @property
    def beam(self) -> list[Solution]:
        """The best valid solutions, best first. Of equal scores only the earliest counts."""
        by_score: dict[float, Solution] = {}
        for solution in self.solutions:
            if solution.score is not None:
                by_score.setdefault(solution.score, solution)
        ranked = sorted(by_score, key=lambda score: self._sign * score)
        return [by_score[score] for score in ranked[: self._options.beam]]

    @property
    def best(self) -> Solution | None:
        return next(iter(self.beam), None)

    def grow(self) -> Solution:
        action, parent = self._next_step()
        solution = Solution(f"n{len(self.solutions) + 1}", action, parent)
        self.solutions.append(solution)
        if parent:
            parent.children.append(solution)
        return solution

    def _next_step(self) -> tuple[Action, Solution | None]:
        if self.solutions and self._is_worth_debugging(self.solutions[-1]):
            return "debug", self.solutions[-1]
        drafts = sum(solution.action == "draft" for solution in self.solutions)
        if drafts < self._options.drafts or not self.beam:
            return "draft", None
        return "improve", min(self.beam, key=lambda solution: len(solution.children))

    def _is_worth_debugging(self, solution: Solution) -> bool:
        return solution.score is None and solution.debug_depth < self._options.debug_depth
