"""Campaigns, and how far their runs have come."""

import time
from dataclasses import dataclass

from runner.store.connection import Store
from runner.store.run import COUNTING_OWNERS, Run
from tasks.errors import BadInput


@dataclass(frozen=True)
class CampaignRecord:
    name: str
    state: str
    """running, paused, cancelled, or done once no run is unfinished."""
    cost_cap: float | None
    started_at: float
    queued: int
    live: int
    counted: int
    left_out: int
    """Attempts that a user, their task or the infrastructure ended."""
    flagged: int
    cost: float


def save(store: Store, name: str, cost_cap: float | None, source: str) -> None:
    store.execute(
        "INSERT INTO campaigns VALUES (?, 'running', ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET state = 'running', cost_cap = excluded.cost_cap, source = excluded.source",
        *(name, cost_cap, source, time.time()),
    )


def set_state(store: Store, name: str, state: str) -> None:
    store.update("campaigns", {"name": name}, {"state": state})


def every(store: Store) -> list[CampaignRecord]:
    rows = store.rows(
        "SELECT c.name, c.state, cost_cap, c.started_at,"
        " count(*) FILTER (WHERE r.state = 'queued') AS queued,"
        " count(*) FILTER (WHERE r.state NOT IN ('queued', 'done')) AS live,"
        f" count(*) FILTER (WHERE r.state = 'done' AND owner IN {COUNTING_OWNERS}) AS counted,"
        f" count(*) FILTER (WHERE r.state = 'done' AND owner NOT IN {COUNTING_OWNERS}) AS left_out,"
        " count(*) FILTER (WHERE verdict = 'flagged') AS flagged, total(cost) AS cost"
        " FROM campaigns AS c LEFT JOIN runs AS r ON r.campaign = c.name"
        " GROUP BY c.name ORDER BY c.started_at"
    )
    for row in rows:
        if row["state"] != "cancelled" and not row["queued"] and not row["live"]:
            row["state"] = "done"
    return [CampaignRecord(**row) for row in rows]


def get(store: Store, name: str) -> CampaignRecord:
    for campaign in every(store):
        if campaign.name == name:
            return campaign
    raise BadInput(f"There is no campaign {name!r}. See `assay campaign list`.")


def rules(store: Store) -> dict[str, tuple[str, float | None]]:
    """The state and the cap of each campaign."""
    rows = store.rows("SELECT name, state, cost_cap FROM campaigns")
    return {row["name"]: (row["state"], row["cost_cap"]) for row in rows}


def committed_cost(store: Store, name: str) -> float:
    """What was spent, with all that the runs at work may still spend."""
    return float(
        store.value(
            "SELECT total(CASE WHEN state = 'working' OR cost IS NULL"
            " THEN max(coalesce(cost_limit, 0), coalesce(cost, 0)) ELSE cost END)"
            " FROM runs WHERE campaign = ?",
            name,
        )
    )


def task_versions(store: Store, name: str) -> dict[str, int]:
    """The version of each task that the campaign last queued."""
    sql = "SELECT task, task_version, max(number) FROM runs WHERE campaign = ? GROUP BY task"
    return {row["task"]: row["task_version"] for row in store.rows(sql, name)}


def latest_attempts(store: Store, name: str) -> dict[str, Run]:
    rows = store.rows("SELECT * FROM runs WHERE campaign = ? ORDER BY attempt", name)
    return {row["cell"]: Run(**row) for row in rows}
