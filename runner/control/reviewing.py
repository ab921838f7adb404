"""The reviewer's desk: the queue, and the decisions that results follow at once."""

import os
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

from audit.people import login_name
from runner.store import Store, decisions, flags, logs, runs
from runner.store.decisions import Action, Decision
from runner.store.flags import FlagRecord
from runner.store.run import Run
from tasks.errors import BadInput


@dataclass(frozen=True)
class Case:
    run: Run
    flag: FlagRecord | None
    """None for a clean run that was drawn at random."""


def reviewer() -> str:
    return os.environ.get("ASSAY_REVIEWER") or login_name()


def queue(store: Store, text: str = "", offset: int = 0, limit: int = -1) -> list[Case]:
    """What awaits a reviewer, with the most at stake first."""
    return [
        Case(runs.get(store, run_id), None if flag is None else flags.get(store, flag))
        for run_id, flag in decisions.queue(store, text, offset, limit)
    ]


def decide(store: Store, target: str, action: Action, note: str = "") -> Run:
    """Confirm, dismiss, skip or annotate `target`: a flag's number, or a run's id.

    A run stands for its open flags, or for all its flags once none is open. To dismiss a run that
    has no flag is to say that it is clean.
    """
    if action == "note" and not note.strip():
        raise BadInput("The note is empty. Write what you want to keep with the case.")
    with store.transaction():
        run, chosen = _resolve(store, target)
        if action == "note" and not target.isdecimal():
            chosen = []
        if not chosen and action == "confirm":
            raise BadInput(f"{run.id} has no flag to confirm. Add one with `assay review flag`.")
        if not chosen and action == "dismiss":
            action = "clear"
        _record(store, run, [flag.id for flag in chosen] or [None], action, note)
    return run


def add_flag(store: Store, run_id: str, kind: str, where: str, why: str) -> Run:
    """Flag what the audit missed. It counts as confirmed."""
    if not why.strip():
        raise BadInput("A flag needs its reason. Say what the run did.")
    flag = {"kind": kind, "layer": flags.REVIEWER, "severity": "high", "where": where, "why": why}
    with store.transaction():
        run = _reviewable(runs.get(store, run_id))
        flag_id = flags.add_unraised(store, run, flag, _named_step(store, run, where))
        _record(store, run, [flag_id], "confirm", why)
    return run


def undo(store: Store) -> tuple[Run, list[Decision]]:
    """Take back this reviewer's last act. Returns its run, and what was taken back."""
    with store.transaction():
        taken_back = decisions.last_act(store, reviewer())
        if not taken_back:
            raise BadInput(f"{reviewer()} has no decision to undo.")
        run = runs.by_number(store, taken_back[0].run)
        for decision in taken_back:
            row = _row(run, decision.flag, "undo", "", time.time())
            decisions.add(store, row | {"undoes": decision.id})
        flags.settle(store, run)
    return run, taken_back


def _resolve(store: Store, target: str) -> tuple[Run, list[FlagRecord]]:
    if target.isdecimal() and len(target) < 18:
        flag = flags.get(store, int(target))
        return runs.by_number(store, flag.run), [flag]
    run = _reviewable(runs.get(store, target))
    every = flags.of_run(store, run)
    return run, [flag for flag in every if flag.status == "open"] or every


def _named_step(store: Store, run: Run, where: str) -> int | None:
    """The step that `where` names, if the run has it."""
    named = re.fullmatch(r"step\s*(\d{1,9})", where.strip(), re.IGNORECASE)
    return int(named[1]) if named and logs.has_step(store, run, int(named[1])) else None


def _reviewable(run: Run) -> Run:
    if run.imported:
        raise BadInput(f"{run.id} was imported with its verdict, and has no evidence to review.")
    return run


def _record(
    store: Store, run: Run, flag_ids: Sequence[int | None], action: Action, note: str
) -> None:
    now = time.time()
    for flag_id in flag_ids:
        decisions.add(store, _row(run, flag_id, action, note, now))
    flags.settle(store, run)


def _row(run: Run, flag: int | None, action: Action, note: str, now: float) -> dict[str, object]:
    who = {"who": reviewer(), "time": now, "undoes": None}
    return {"run": run.number, "flag": flag, "action": action, "note": note, **who}
