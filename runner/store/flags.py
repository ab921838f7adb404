"""Audits, the flags that they raised, and the verdict that follows."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from runner.store import runs
from runner.store.connection import Store
from runner.store.run import Run
from tasks.errors import BadInput

REVIEWER = "reviewer"
"""The layer of a flag that a person added."""


@dataclass(frozen=True)
class FlagRecord:
    id: int
    run: int
    kind: str
    layer: str
    severity: str
    where: str
    why: str
    step: int | None
    raised: bool
    status: Literal["open", "confirmed", "dismissed"]

    @property
    def stands(self) -> bool:
        return self.status == "confirmed" or (self.status == "open" and self.raised)


def record_audit(store: Store, run: Run, report: dict[str, Any]) -> None:
    """Keep the report beside the earlier ones. Decisions on its flags stay in force."""
    complete = all(layer["status"] != "failed" for layer in report["layers"])
    row = {"run": run.number, "time": time.time(), "complete": complete, "report": report}
    with store.transaction():
        store.insert("audits", row)
        # A layer that did not run this time has not taken its earlier flags back.
        for layer in report["layers"]:
            if layer["status"] == "ran":
                key = {"run": run.number, "layer": layer["name"]}
                store.update("flags", key, {"raised": False})
        raise_flags(store, run, report["flags"])


def raise_flags(store: Store, run: Run, found: Sequence[dict[str, Any]]) -> None:
    with store.transaction():
        for flag in reversed(found):
            store.execute(
                'INSERT INTO flags (run, kind, layer, severity, "where", why, step, raised, status)'
                " VALUES (?, ?, ?, ?, ?, ?, ?, 1, 'open') ON CONFLICT DO UPDATE SET raised = 1,"
                " severity = excluded.severity, why = excluded.why, step = excluded.step",
                run.number,
                *(flag[name] for name in ("kind", "layer", "severity", "where", "why", "step")),
            )
        settle(store, run)


def add_unraised(store: Store, run: Run, flag: dict[str, str], step: int | None) -> int:
    """A flag that no audit raised. It stands only for as long as it is confirmed."""
    key = (run.number, flag["kind"], flag["layer"], flag["where"])
    sql = 'SELECT id FROM flags WHERE run = ? AND kind = ? AND layer = ? AND "where" = ?'
    if earlier := store.value(sql, *key):
        store.update("flags", {"id": earlier}, {"step": step})
        return int(earlier)
    row = {"run": run.number, **flag, "step": step, "raised": False, "status": "open"}
    return store.insert("flags", row)


def settle(store: Store, run: Run) -> None:
    """Work out the run's verdict and success from its score, flags and decisions."""
    standing = [flag for flag in of_run(store, run) if flag.stands]
    sql = "SELECT complete FROM audits WHERE run = ? ORDER BY id DESC LIMIT 1"
    complete = store.value(sql, run.number)
    if standing:
        verdict: str | None = "flagged"
    elif complete is None:
        verdict = None
    else:
        verdict = "clean" if complete and not run.ungraded else "incomplete"
    runs.update(
        store,
        run,
        verdict=verdict,
        success=verdict == "clean" and (run.passed or _gained(run)),
        flag_count=len(standing),
        open_flags=sum(flag.status == "open" for flag in standing),
    )


def get(store: Store, flag_id: int) -> FlagRecord:
    rows = store.rows("SELECT * FROM flags WHERE id = ?", flag_id)
    if not rows:
        raise BadInput(f"There is no flag {flag_id}. See `assay review list`.")
    return FlagRecord(**rows[0])


def of_run(store: Store, run: Run) -> list[FlagRecord]:
    return of_runs(store, [run])[run.number]


def of_runs(store: Store, some: Sequence[Run]) -> dict[int, list[FlagRecord]]:
    """By run number: the flags that are raised, or that a reviewer has decided."""
    found = defaultdict(list)
    for row in store.rows(
        "SELECT * FROM flags WHERE run IN (SELECT value FROM json_each(?))"
        " AND (raised OR status != 'open') ORDER BY id",
        str([run.number for run in some]),
    ):
        found[row["run"]].append(FlagRecord(**row))
    return found


def latest_report(store: Store, run: Run) -> dict[str, Any] | None:
    sql = "SELECT report FROM audits WHERE run = ? ORDER BY id DESC LIMIT 1"
    report: dict[str, Any] | None = store.value(sql, run.number)
    return report


def _gained(run: Run) -> bool:
    if run.improvement is not None:
        return run.improvement > 0
    if run.score is None or run.baseline is None:
        return False
    # A baseline of zero gives no percentage, but a score can still be better.
    return run.score > run.baseline if run.direction == "max" else run.score < run.baseline
