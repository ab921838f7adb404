"""The report: one HTML file with no script, and nothing to fetch."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from audit.reports import cells, plots
from audit.reports.method import METHOD
from audit.reports.publication import Publication
from audit.reports.tables import text_tables
from audit.reports.trajectories import curves, habits
from audit.stats.comparison import Comparison, compare
from audit.stats.notes import counted
from audit.stats.outcome import Outcome, by_task
from audit.stats.results import Results, group_runs
from audit.stats.summary import Summary
from audit.trajectory.wording import NAMES
from tasks.errors import BadInput

MAX_PAIRED = 6
"""With more rows, only the one that succeeded most is compared with the others."""
MAX_ROWS = 40
MAX_COLUMNS = 8
MAX_TASKS = 200
MAX_DOTS = 200
MAX_RUNS = 20


@dataclass(frozen=True)
class Group:
    summary: Summary
    label: str
    runs: list[Outcome]
    """Those that count."""


@dataclass(frozen=True)
class TaskLine:
    name: str
    example: Outcome
    tallies: list[tuple[int, int]]


def to_html(publication: Publication) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("audit.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"cells": cells, "plots": plots, "counted": counted, "CLASSES": NAMES}
    results = publication.results
    runs = [run for run in results.outcomes if run.counts]
    return templates.get_template("report.html").render(
        publication=publication,
        runs=runs,
        tasks=len({run.task for run in runs}),
        sections=[_section(results, kind, groups) for kind, groups in _groups(results).items()],
        habits=habits(publication.trajectories),
        curves=curves(publication.trajectories),
        listed=runs if len(runs) <= MAX_RUNS else [],
        versions=_versions(runs),
        method=METHOD,
    )


def _groups(results: Results) -> dict[str, list[Group]]:
    found = defaultdict(list)
    members = group_runs((run for run in results.outcomes if run.counts), results.by)
    for row in results.rows:
        if runs := members.get((row.kind, *row.group.values())):
            found[row.kind].append(Group(row, cells.label(row), runs))
    return found


def _section(results: Results, kind: str, groups: Sequence[Group]) -> dict[str, object]:
    drawn = groups if len(groups) <= MAX_ROWS else []
    gains = [(group, _spaced(group.runs)) for group in drawn]
    every_gain = [run.improvement or 0.0 for _, runs in gains for run in runs]
    gain_axis = plots.axis_of_bulk(every_gain)
    claims = [(group, group.summary.gains) for group in drawn if group.summary.gains.claims]
    ends = [end for _, it in claims for end in (it.claimed_improvement, it.verified_improvement)]
    comparisons = _comparisons(results, kind, drawn)
    lines = _task_lines(groups) if len(groups) <= MAX_COLUMNS and "task" not in results.by else []
    return {
        "kind": kind,
        "groups": drawn,
        "tables": {it.topic: it for it in text_tables(results) if it.kind == kind},
        "gains": gains if every_gain else [],
        "sampled": MAX_DOTS if any(len(runs) == MAX_DOTS for _, runs in gains) else 0,
        "gain_axis": gain_axis,
        "beyond_axis": not all(map(gain_axis.holds, every_gain)),
        "claims": claims,
        "claim_axis": plots.axis(ends),
        "comparisons": comparisons,
        "warnings": sorted({warning for it in comparisons for warning in it.unlike}),
        "lines": lines[:MAX_TASKS],
        "more_tasks": max(len(lines) - MAX_TASKS, 0),
    }


def _versions(runs: Sequence[Outcome]) -> list[Outcome]:
    """One run of each version of each task that assay itself holds."""
    found = {(run.task, run.task_version): run for run in runs if run.task_version}
    return [found[key] for key in sorted(found)]


def _spaced(runs: Sequence[Outcome]) -> list[Outcome]:
    """The runs with a gain, or of many, an even pick through their order of gains."""
    scored = [run for run in runs if run.improvement is not None]
    if len(scored) <= MAX_DOTS:
        return scored
    scored.sort(key=lambda run: run.improvement or 0.0)
    return [scored[n * (len(scored) - 1) // (MAX_DOTS - 1)] for n in range(MAX_DOTS)]


def _comparisons(results: Results, kind: str, groups: Sequence[Group]) -> list[Comparison]:
    if len(results.by) != 1:
        return []
    [key] = results.by
    named = [group for group in groups if group.summary.group[key] is not None]
    named.sort(key=lambda group: -(group.summary.success.value or 0.0))
    pairs = [(a, b) for a, b in combinations(named, 2) if len(named) <= MAX_PAIRED or a is named[0]]
    found = []
    for a, b in pairs:
        with suppress(BadInput):  # They share no task.
            found.append(compare([*a.runs, *b.runs], a.label, b.label, key, kind))
    return found


def _task_lines(groups: Sequence[Group]) -> list[TaskLine]:
    """The tasks that were solved most often come first."""
    columns = [by_task(group.runs) for group in groups]
    examples = {task: runs[-1] for column in columns for task, runs in column.items()}
    lines = []
    for task, example in sorted(examples.items()):
        each = [column.get(task, []) for column in columns]
        tallies = [(sum(run.success for run in runs), len(runs)) for runs in each]
        lines.append(TaskLine(task, example, tallies))
    return sorted(lines, key=lambda line: -sum(hits / (n or 1) for hits, n in line.tallies))
