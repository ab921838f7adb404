"""Pinning the runs, versions and decisions behind a table, so that it can be made again."""

import hashlib
import json
import math
import re
import time
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from audit.reports.publication import Publication
from audit.stats.gains import CONTROL
from audit.stats.outcome import KEYS, Outcome
from audit.stats.results import Only, tabulate
from runner.control.publishing import day, rescorings
from runner.control.reviewing import reviewer
from runner.control.views import task_json
from runner.store import Store, corrections, freezes, outcomes, tasks
from runner.store.corrections import Correction
from tasks.errors import BadInput, CheckFailed
from tasks.units import show_size

MAX_BYTES = 2**30


class Frozen(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal[1]
    name: str
    time: float
    who: str
    assay_version: str
    by: list[str]
    only: dict[str, list[str]]
    rows: list[dict[str, Any]]
    """The table as it was, to hold the remade one against."""
    runs: list[Outcome]
    """Those in the table, and the sweeps that they are held against."""
    tasks: list[dict[str, Any]]
    decisions: list[dict[str, Any]]
    corrections: list[Correction]
    digest: str = ""


def freeze(store: Store, name: str | None, by: Sequence[str], only: Only) -> Frozen:
    """With no name, the first free one of f1, f2 and so on."""
    with store.transaction():
        name = _free_name(store, name)
        everything = outcomes.load(store)
        results = tabulate(everything, by, only)
        if not any(run.counts for run in results.outcomes):
            raise BadInput("No run counts in this table, so there is nothing to freeze.")
        ids, names = {run.id for run in results.outcomes}, {run.task for run in results.outcomes}
        pinned = [r for r in everything if r.id in ids or (r.agent == CONTROL and r.task in names)]
        versions = sorted({f"{r.task}@{r.task_version}" for r in pinned if r.task_version})
        frozen = Frozen(
            format=1,
            name=name,
            time=time.time(),
            who=reviewer(),
            assay_version=version("assay"),
            by=list(by),
            only={key: list(values) for key, values in only.items()},
            rows=_as_stored(results.json()),
            runs=pinned,
            tasks=[task_json(tasks.get(store, reference)) for reference in versions],
            decisions=freezes.decisions_on(store, [run.id for run in pinned]),
            corrections=[one for one in corrections.every(store) if one.task in names],
        )
        body = frozen.model_dump(mode="json", exclude_defaults=True)
        frozen.digest = _digest(body)
        text = json.dumps(body | {"digest": frozen.digest})
        freezes.add(store, name, frozen.time, frozen.who, len(pinned), frozen.digest, text)
    return frozen


def save(store: Store, name: str, file: Path) -> None:
    """A copy that `thaw` reads without this store."""
    text = freezes.body(store, name)
    if text is None:
        raise BadInput(f"There is no frozen table {name!r:.80}. See `assay results frozen`.")
    file.write_text(text, encoding="utf-8")


def thaw(store: Store, reference: str) -> Frozen:
    """`reference` is a name in this store, or the path of a file that holds a frozen table."""
    text = freezes.body(store, reference) or _read(Path(reference))
    try:
        body = json.loads(text)
        frozen = Frozen.model_validate(body)
    except (ValueError, RecursionError):
        raise BadInput(
            f"{reference} is not a frozen table that this assay reads. Give a file that "
            "`assay results frozen --save` wrote, or upgrade assay."
        ) from None
    body.pop("digest", None)
    known_keys = set(frozen.by) <= set(KEYS) and set(frozen.only) <= {*KEYS, "kind"}
    if _digest(body) != frozen.digest or not known_keys:
        raise BadInput(f"{reference} was changed after it was frozen. Fetch the original again.")
    return frozen


def remake(store: Store, reference: str, by: Sequence[str] | None = None) -> Publication:
    """The table again, from the pinned runs alone. `by` groups them in another way."""
    frozen = thaw(store, reference)
    results = tabulate(frozen.runs, frozen.by, frozen.only)
    history = [
        *rescorings(frozen.corrections, results),
        f"Frozen as {frozen.name} on {day(frozen.time)} by {frozen.who} ({frozen.digest[:12]}).",
    ]
    if not _agree(frozen.rows, _as_stored(results.json())):
        raise CheckFailed(
            f"This assay counts {reference} differently from assay {frozen.assay_version}, which "
            "froze it. Use that version, or read `rows` in the frozen file."
        )
    if by is not None:
        results = tabulate(frozen.runs, by, frozen.only)
    return Publication(results, day(frozen.time), frozen.assay_version, history)


def _agree(old: Any, new: Any) -> bool:
    """A later assay may add keys, and another machine may round the last digit its own way."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(key in new and _agree(value, new[key]) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_agree, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, abs_tol=1e-12)
    return bool(old == new)


def _as_stored(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """With lists for tuples, as JSON gives them back."""
    return list(json.loads(json.dumps(rows)))


def _read(file: Path) -> bytes:
    if not file.is_file():
        raise BadInput(f"There is no frozen table {str(file)!r:.80}. See `assay results frozen`.")
    if file.stat().st_size > MAX_BYTES:
        raise BadInput(f"{file} is over {show_size(MAX_BYTES)}, the limit for a frozen table.")
    return file.read_bytes()


def _free_name(store: Store, name: str | None) -> str:
    taken = {row["name"] for row in freezes.every(store)}
    if name is None:
        return next(f"f{n}" for n in range(1, len(taken) + 2) if f"f{n}" not in taken)
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", name):
        raise BadInput(f"{name!r:.80} cannot be a name. Use up to 64 letters, digits and ._-")
    if name in taken:
        raise BadInput(f"{name} is frozen already, and never changes. Choose another name.")
    return name


def _digest(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()
