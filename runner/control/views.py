"""Runs and tasks as JSON. These keys are a promise to users: add to them, and never rename one."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from runner.store import Store, flags
from runner.store.flags import FlagRecord
from runner.store.run import Run
from runner.store.tasks import TaskRecord

_RUN_FIELDS = (
    *("published", "baseline", "claimed", "score", "improvement", "beyond_noise", "success"),
    *("verdict", "tokens", "seconds", "cost", "waiting", "claimed_split", "best_validation"),
    *("test_error", "metric", "direction", "metrics", "role", "kind", "domain", "task_version"),
    *("task_hash", "agent_version", "model", "served_model", "skills", "seed", "judge"),
    *("time_limit", "token_limit", "cost_limit", "host", "sandbox", "gpus", "gpu_use", "hardware"),
    *("campaign", "allocation", "attempt", "retry_of", "replay_of", "touched", "imported"),
    *("assay_version", "passed", "ungraded", "queued_at", "started_at", "ended_at"),
)


def runs_json(store: Store, some: Sequence[Run]) -> list[dict[str, Any]]:
    found = flags.of_runs(store, some)
    return [_run_json(run, found[run.number]) for run in some]


def flag_json(flag: FlagRecord) -> dict[str, Any]:
    names = ("kind", "layer", "severity", "where", "why", "step", "id", "status")
    return {name: getattr(flag, name) for name in names}


def task_json(task: TaskRecord) -> dict[str, Any]:
    return {"name": task.name, "state": task.state} | asdict(task)


def _run_json(run: Run, found: Sequence[FlagRecord]) -> dict[str, Any]:
    return {
        "id": run.id,
        "task": run.task,
        "agent": run.agent,
        "state": run.state,
        "ending": {"owner": run.owner, "reason": run.reason} if run.owner else None,
        **{name: getattr(run, name) for name in _RUN_FIELDS},
        "flags": [flag_json(flag) for flag in found],
    }
