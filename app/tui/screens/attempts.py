"""A run's solution tree or, for an agent that has none, the list of its validations."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.text import figure
from app.tui.screens import cells
from app.tui.widgets.line import Line, joined
from audit.events import Node, Validated
from runner.store.run import Run

_DEEPEST = 8
"""Deeper nodes are drawn at this depth, so that a long chain stays readable."""


@dataclass(frozen=True)
class Attempt:
    name: str
    step: int
    """The journal entry that last spoke of it."""
    time: float
    score: float | None
    note: str
    snapshot: str | None
    parent: str | None
    action: str = ""
    working: bool = False
    branch: str = ""
    """The lines of the tree to its left."""


def from_validations(validations: Sequence[tuple[int, float, Validated]]) -> list[Attempt]:
    return [
        Attempt(
            f"#{n}", step, time, it.score, it.reason, it.snapshot, f"#{n - 1}" if n > 1 else None
        )
        for n, (step, time, it) in enumerate(validations, 1)
    ]


def from_nodes(nodes: Sequence[tuple[int, float, Node]]) -> list[Attempt]:
    """The nodes as they stand now, each before its children."""
    latest = {
        it.node: Attempt(
            it.node,
            step,
            time,
            it.score,
            it.summary,
            it.snapshot,
            it.parent,
            it.action,
            working=it.state == "working",
        )
        for step, time, it in nodes
    }
    children = defaultdict(list)
    for attempt in latest.values():
        children[attempt.parent if attempt.parent in latest else None].append(attempt)
    ordered = []
    waiting = [(root, "", "") for root in reversed(children[None])]
    while waiting:
        attempt, trunk, twig = waiting.pop()
        ordered.append(replace(attempt, branch=(trunk + twig)[-2 * _DEEPEST :]))
        trunk += {"├ ": "│ ", "└ ": "  ", "": ""}[twig]
        for n, child in enumerate(reversed(children[attempt.name])):
            waiting.append((child, trunk[-2 * _DEEPEST :], "├ " if n else "└ "))
    return ordered


def name_cell(attempt: Attempt) -> Line:
    return [(attempt.branch, "dim"), attempt.name, (f" {attempt.action}".rstrip(), "dim")]


def result_cell(attempt: Attempt, run: Run) -> Line:
    if attempt.working:
        return [("● working", "live") if run.state == "working" else ("○ unfinished", "dim")]
    if attempt.score is None:
        return [(f"✗ {attempt.note or 'no score'}", "bad")]
    gain = cells.validation_gain(run, attempt.score)
    parts: list[Line] = [
        [("✓ ", "good"), f"{figure(attempt.score):<6}"],
        "" if gain is None else [cells.change(gain)],
        [("best", "key")] if attempt.score == run.best_validation else "",
        [(attempt.note, "dim")],
    ]
    return joined(parts, " ")
