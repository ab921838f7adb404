"""Validation scores over a run's time, against the baseline's."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.text import figure
from app.tui.widgets.line import Line, Span, apart, fit
from app.tui.widgets.meters import place
from app.tui.widgets.pane import Pane
from tasks.units import show_duration


@dataclass(frozen=True)
class Curve:
    points: Sequence[tuple[float, float]] = ()
    """Seconds into the run, and the score."""
    best: tuple[float, float] | None = None
    baseline: float | None = None
    seconds: float = 0.0
    moment: float | None = None
    """A time to mark on the axis."""


class Chart(Pane):
    curve = Curve()

    def show(self, curve: Curve) -> None:
        if curve != self.curve:
            self.curve = curve
            self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        if not self.curve.points:
            return ["", [("No validation score yet.", "dim")]]
        return plot(self.curve, width, height)


def plot(curve: Curve, width: int, height: int) -> list[Line]:
    scores = [score for _, score in curve.points]
    named = [min(scores), max(scores), *([] if curve.baseline is None else [curve.baseline])]
    low, high = min(named), max(named)
    margin = max(len(figure(value)) for value in named)
    rows, columns = max(1, height - 2), max(1, width - margin - 2)
    end = max(curve.seconds, *(seconds for seconds, _ in curve.points))

    def row_of(score: float) -> int:
        return rows - 1 - place(score, low, high, rows) if high > low else rows // 2

    grid: list[list[Span]] = [[(" ", "")] * columns for _ in range(rows)]
    if curve.baseline is not None:
        grid[row_of(curve.baseline)] = [(cell, "dim") for cell in " baseline".rjust(columns, "╌")]
    for seconds, score in curve.points:
        grid[row_of(score)][place(seconds, 0, end, columns)] = ("•", "live")
    if curve.best is not None:
        grid[row_of(curve.best[1])][place(curve.best[0], 0, end, columns)] = ("◆", "good")
    labels = {row_of(value): figure(value) for value in named}
    lines: list[Line] = [
        [*fit(labels.get(y, ""), margin, right=True), (" ┤" if y in labels else " │", "dim"), *row]
        for y, row in enumerate(grid)
    ]
    axis: list[Span] = [("─", "dim")] * columns
    if curve.moment is not None:
        axis[place(curve.moment, 0, end, columns)] = ("▲", "key")
    ends = apart([(" " * (margin + 2) + "0s", "dim")], [(show_duration(end), "dim")], width)
    return [*lines, [(" " * (margin + 1) + "└", "dim"), *axis], ends]
