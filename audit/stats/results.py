"""The results table: runs chosen, grouped and summarised."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from audit.stats.gains import sweep_controls
from audit.stats.notes import notes
from audit.stats.outcome import KEYS, Outcome
from audit.stats.summary import Summary, summarise
from tasks.errors import BadInput
from tasks.kinds import KINDS

Only = Mapping[str, Sequence[str]]
"""For some keys, the values that a run may have."""


@dataclass(frozen=True)
class Results:
    by: tuple[str, ...]
    only: Only
    rows: list[Summary]
    notes: list[str]
    """What a reader must know beside the figures, in plain sentences."""
    outcomes: list[Outcome]
    """The chosen runs, whether they count or not."""

    def json(self) -> list[dict[str, Any]]:
        return [row.json() for row in self.rows]


def tabulate(
    outcomes: Sequence[Outcome], by: Sequence[str] = ("agent",), only: Only | None = None
) -> Results:
    """One row for each kind of task and each value of the keys `by`."""
    chosen = choose(outcomes, only or {})
    controls = sweep_controls(outcomes)
    rows = [
        summarise(dict(zip(by, values, strict=True)), kind, runs, controls)
        for (kind, *values), runs in group_runs(chosen, by).items()
    ]
    rows.sort(key=_place)
    return Results(tuple(by), only or {}, rows, notes(chosen, rows), chosen)


def group_runs(
    outcomes: Iterable[Outcome], by: Sequence[str]
) -> dict[tuple[Any, ...], list[Outcome]]:
    """By the kind of task, followed by the value of each key."""
    groups = defaultdict(list)
    for run in outcomes:
        groups[run.kind, *[getattr(run, key) for key in by]].append(run)
    return groups


def choose(outcomes: Iterable[Outcome], only: Only) -> list[Outcome]:
    chosen = list(outcomes)
    for key, values in only.items():
        chosen = [run for run in chosen if getattr(run, key) in values]
    return chosen


def parse_keys(given: Iterable[str]) -> tuple[str, ...]:
    """Keys as people type them: `agent`, or `agent,task`. Rows are always split by kind."""
    keys = [key for text in given for key in text.lower().replace(",", " ").split()]
    for key in keys:
        if key not in (*KEYS, "kind"):
            raise BadInput(f"Results cannot be grouped by {key!r}. Use {', '.join(KEYS)}.")
    return tuple(dict.fromkeys(key for key in keys if key != "kind")) if keys else ("agent",)


def _place(row: Summary) -> tuple[int, list[tuple[bool, str]]]:
    """By name, not by rate: an order of rates would be read as a ranking."""
    names = [(value is None, value or "") for value in row.group.values()]
    return list(KINDS).index(row.kind), names
