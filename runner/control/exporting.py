"""A finished run as files for a reader: its patch, its report and its transcript."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from audit.events import AgentStarted, Request
from audit.transcripts import steps_from_journal
from runner.control.evidence import workspace
from runner.control.integrity import trusted_entries
from runner.control.views import runs_json
from runner.patches import Patch, make_patch
from runner.store import Store, events, flags, runs
from runner.store.run import Run
from runner.worker.folder import RunFolder
from runner.worker.gateway.deltas import decode
from tasks.errors import BadInput
from tasks.tree import require_unused

_SETTINGS = ("agent", "command", "options", "program", "price")


def export_run(store: Store, run_id: str, out: Path, requests: Sequence[int] = ()) -> list[str]:
    """Returns the names of what it wrote. `requests` are those to write out in full."""
    run = runs.get(store, run_id)
    if run.imported:
        raise BadInput(f"{run.id} was imported, so assay has only its outcome. See `runs show`.")
    if run.state != "done":
        raise BadInput(f"{run.id} is still {run.state}. Run `assay runs wait`, and export it then.")
    require_unused(out, "Give a new or empty folder with --out.")
    patch = _patch(store, run)
    steps = steps_from_journal(trusted_entries(store, run))
    documents = {
        "report.json": _report(store, run, patch),
        "transcript.json": [asdict(step) for step in steps],
        **{f"request-{number}.json": _request(store, run, number) for number in requests},
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, document in documents.items():
        (out / name).write_text(json.dumps(document, indent=2) + "\n")
    (out / "changes.patch").write_bytes(patch.text.encode())
    folder = RunFolder(store.home.run(run.id))
    if folder.journal.exists():
        shutil.copyfile(folder.journal, out / "journal.jsonl")
    if folder.skills.exists():
        shutil.copytree(folder.skills, out / "skills", symlinks=True)
    return sorted(path.name for path in out.iterdir())


def _patch(store: Store, run: Run) -> Patch:
    after = workspace(store, run)
    if after is None or run.task_hash is None:
        return Patch("", [])
    return make_patch(store.home.task(run.task_hash) / "repo", after)


def _report(store: Store, run: Run, patch: Patch) -> dict[str, object]:
    [facts] = runs_json(store, [run])
    started = events.latest(store, run, AgentStarted)
    return facts | {
        "settings": {name: run.spec.get(name) for name in _SETTINGS},
        "skill_hashes": started.skills if started else {},
        "layers": (flags.latest_report(store, run) or {}).get("layers", []),
        "workspace_kept": workspace(store, run) is not None,
        "not_in_patch": patch.left_out,
    }


def _request(store: Store, run: Run, number: int) -> object:
    happened = (entry.event for entry in trusted_entries(store, run))
    body = decode((event for event in happened if isinstance(event, Request)), number)
    if body is None:
        raise BadInput(f"{run.id} made no model request {number}. They are numbered from 1.")
    return body
