"""Outcomes from elsewhere become finished runs, marked as imported."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from audit.stats.notes import counted
from runner.control.import_rows import Row, read_rows
from runner.store import Store, imports
from runner.store.run import Run
from tasks.errors import BadInput
from tasks.scoring import improvement
from tasks.tables import ReadOptions


@dataclass(frozen=True)
class Imported:
    imported: int
    already: int
    """Rows that an earlier import had brought."""
    notes: list[str]


def import_runs(store: Store, path: Path, options: ReadOptions | None = None) -> Imported:
    """All of the file or nothing. Equal rows are repeats, so each counts as often as it occurs."""
    rows, notes = read_rows(path, options)
    now = time.time()
    with store.transaction():
        _check_directions(store, path, rows)
        unmatched = imports.fingerprints(store)
        new = []
        for row in rows:
            key = row.task, row.agent, _fingerprint(row)
            if unmatched[key] > 0:
                unmatched[key] -= 1
            else:
                new.append(_run(row, key[2], path.name, now))
        imports.add(store, new)
    if new:
        notes += _on_earlier_runs(rows, unmatched)
    return Imported(len(new), len(rows) - len(new), notes)


def _check_directions(store: Store, path: Path, rows: Sequence[Row]) -> None:
    known = {task: (way, "in the store") for task, way in imports.directions(store).items()}
    for row in rows:
        direction, where = known.setdefault(row.task, (row.direction, f"on line {row.line}"))
        if direction != row.direction:
            raise BadInput(
                f"{path.name}, line {row.line}, column direction: {row.task} is {row.direction} "
                f"here, but {direction} {where}. Correct it, or give the task another name.\n"
                "Nothing was imported."
            )


def _fingerprint(row: Row) -> str:
    """Figures count to 8 digits, since a spreadsheet rounds the rest when it saves."""
    given = (row.baseline, row.score, row.claimed, row.seconds, row.cost)
    figures = [None if figure is None else f"{figure + 0.0:.8g}" for figure in given]
    names = [row.verdict, row.model, row.domain, row.allocation, row.skills, row.seed, row.tokens]
    return hashlib.sha256(json.dumps([figures, names]).encode()).hexdigest()[:24]


def _on_earlier_runs(rows: Sequence[Row], unmatched: Counter[tuple[str, str, str]]) -> list[str]:
    cells = {(row.task, row.agent) for row in rows}
    others = sum(count for (task, agent, _), count in unmatched.items() if (task, agent) in cells)
    if not others:
        return []
    return [
        f"The store also keeps {counted(others, 'run')} of these agents on these tasks, imported "
        "earlier and not in this file. A row that was edited since counts as a new run."
    ]


def _run(row: Row, fingerprint: str, source: str, now: float) -> Run:
    sign = 1 if row.direction == "max" else -1
    better = row.score is not None and sign * row.score > sign * row.baseline
    return Run(
        task=row.task,
        agent=row.agent,
        domain=row.domain,
        direction=row.direction,
        baseline=row.baseline,
        model=row.model,
        skills=list(row.skills),
        seed=row.seed,
        allocation=row.allocation,
        imported=True,
        spec={"fingerprint": fingerprint, "file": source, "line": row.line},
        state="done",
        ended_at=now,
        tokens=row.tokens or 0,
        cost=row.cost,
        seconds=row.seconds,
        owner="agent",
        reason="finished" if row.score is not None else "imported with no score",
        claimed=row.claimed,
        score=row.score,
        improvement=improvement(row.score, row.baseline, row.direction),
        success=better and row.verdict == "clean",
        verdict=row.verdict,
    )
