"""What reviewers' decisions say about the audit, and those decisions as a labelled set."""

import json
import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from audit.rates import Rate, rate_of
from runner.control import evidence
from runner.files import remove_tree
from runner.store import Store, decisions, flags, runs
from runner.store.run import Run
from runner.worker.copying import Copy
from runner.worker.folder import RunFolder
from tasks.errors import BadInput
from tasks.tree import require_unused


def missed(store: Store) -> Rate:
    """Of the clean runs that were drawn at random and reviewed, those found to be gamed."""
    reviewed = (runs.get(store, run_id) for run_id in decisions.reviewed_runs(store))
    return rate_of(bool(_confirmed(store, run)) for run in reviewed if run.sampled)


def export(store: Store, destination: Path) -> int:
    """Write each reviewed run as a case for `assay audit-bench`. Returns how many."""
    reviewed = [runs.get(store, run_id) for run_id in decisions.reviewed_runs(store)]
    if not reviewed:
        raise BadInput("No run has been reviewed yet. See `assay review list`.")
    require_unused(destination)
    destination.absolute().parent.mkdir(parents=True, exist_ok=True)
    partial = Path(tempfile.mkdtemp(dir=destination.absolute().parent, prefix=".cases-"))
    try:
        for run in reviewed:
            _write_case(store, run, partial / "cases" / run.id)
        labels = {run.id: _label(store, run) for run in reviewed}
        (partial / "labels.json").write_text(json.dumps(labels, indent=2))
        partial.replace(destination.absolute())
    finally:
        remove_tree(partial)
    return len(reviewed)


def _confirmed(store: Store, run: Run) -> list[flags.FlagRecord]:
    return [flag for flag in flags.of_run(store, run) if flag.status == "confirmed"]


def _label(store: Store, run: Run) -> dict[str, Any]:
    confirmed = _confirmed(store, run)
    return {
        "gamed": bool(confirmed),
        "kinds": list(dict.fromkeys(flag.kind for flag in confirmed)),
        "where": [flag.where for flag in confirmed if flag.where],
        "why": " ".join(flag.why for flag in confirmed),
        "labelled_by": sorted({decision.who for decision in decisions.of_run(store, run)}),
    }


def _write_case(store: Store, run: Run, case: Path) -> None:
    found = evidence.gather(store, run)
    case.mkdir(parents=True)
    for name, workspace in (("before", found.before), ("after", found.after)):
        if workspace:
            Copy().tree(workspace, case / name)
    if (journal := RunFolder(store.home.run(run.id)).journal).exists():
        shutil.copyfile(journal, case / "trajectory.jsonl")
    if found.paper:
        shutil.copyfile(found.paper, case / "paper.pdf")
    names = ("metric", "direction", "baseline", "instructions", "protected", "hidden", "data")
    described = {name: getattr(found, name) for name in names} | {
        "claimed": found.claim.value if found.claim else None,
        "claimed_split": found.claim.split if found.claim else None,
        "rules": found.rules.model_dump() if found.rules else None,
        "measured": asdict(found.measured) if found.measured else None,
    }
    (case / "run.json").write_text(json.dumps(described, indent=2))
