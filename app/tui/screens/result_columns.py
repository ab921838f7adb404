"""The columns of the two tables of results."""

from collections.abc import Sequence

from app.text import figure
from app.tui.screens import cells
from app.tui.widgets.line import Line, apart, text_of
from app.tui.widgets.meters import interval
from app.tui.widgets.table import Column
from audit.reports.cells import gain, label, rate
from audit.stats.outcome import Outcome
from audit.stats.summary import Summary

PLOT_WIDTH = 20


def of_groups(by: Sequence[str], rows: Sequence[Summary]) -> list[Column[Summary]]:
    ends = [0.0, *(end for row in rows for end in _estimate(row) or ())]
    span = min(ends), max(ends)
    axis = text_of(apart(gain(span[0]), gain(span[1]), PLOT_WIDTH))

    def plot(row: Summary) -> Line:
        found = _estimate(row)
        return [(interval(*found, span, PLOT_WIDTH), "live")] if found else ""

    return [
        Column(" / ".join(by).upper(), label),
        Column("KIND", lambda row: "" if row.kind == "improve" else row.kind),
        Column("SUCCESS", lambda row: rate(row.success)),
        Column("IMPROVEMENT", _improvement, drop=1, least=11),
        Column(axis, plot, drop=2),
        Column("GAMING", lambda row: [(rate(row.gaming), "warn" if row.gaming.count else "")]),
        Column("BEYOND NOISE", lambda row: rate(row.beyond_noise), drop=3),
    ]


def _estimate(row: Summary) -> tuple[float, float, float] | None:
    point, ci = row.gains.signed_mean_improvement, row.gains.signed_mean_improvement_ci
    return None if point is None or ci is None else (ci[0], point, ci[1])


def _improvement(row: Summary) -> Line:
    return gain(row.gains.signed_mean_improvement, row.gains.signed_mean_improvement_ci)


def _verdict(run: Outcome) -> Line:
    if not run.done:
        return [("○ unfinished", "dim")]
    if run.left_out:
        return [(f"○ left out: {run.left_out}", "dim")]
    return cells.verdict(run)


OF_RUNS: list[Column[Outcome]] = [
    Column("RUN", lambda run: run.id),
    Column("TASK", lambda run: run.task),
    Column("BASELINE", lambda run: figure(run.baseline), right=True, drop=2),
    Column("CLAIMED", lambda run: figure(run.claimed), right=True, drop=1),
    Column("ON", lambda run: run.claimed_split or "", drop=1),
    Column("VERIFIED", lambda run: figure(run.score), right=True),
    Column("CHANGE", lambda run: [cells.change(run.improvement)], right=True),
    Column("VERDICT", _verdict),
]
