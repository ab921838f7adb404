"""Every run of an agent, as the rows that the statistics take."""

import json
from collections import defaultdict
from dataclasses import fields
from functools import lru_cache

from audit.stats.outcome import Outcome
from runner.store import corrections
from runner.store.connection import Store

# The fields of an outcome that are not a column of `runs` as it stands. JSON is read as text,
# since few values differ and each is then parsed once.
_COMPUTED = {
    "skills": "nullif(r.skills, '[]')",
    "hardware": "nullif(r.hardware, '{}')",
    "done": "r.state = 'done'",
    "tokens": "CASE WHEN r.imported THEN nullif(r.tokens, 0) ELSE r.tokens END",
    "flag_kinds": "NULL",
    "accepted": "t.accepted",
    "withdrawn": "t.withdrawn",
}
_COLUMNS = ", ".join(_COMPUTED.get(field.name, f"r.{field.name}") for field in fields(Outcome))
_OUTCOMES = f"""
SELECT {_COLUMNS} FROM runs AS r
LEFT JOIN tasks AS t ON t.name = r.task AND t.version = r.task_version
WHERE r.role = 'agent' ORDER BY r.number
"""
_STANDING_FLAGS = """
SELECT DISTINCT runs.id, flags.kind FROM flags JOIN runs ON runs.number = flags.run
WHERE status = 'confirmed' OR (status = 'open' AND raised) ORDER BY flags.kind
"""


def load(store: Store) -> list[Outcome]:
    """Oldest first. Baselines, probes and replays are not runs of agents."""
    outcomes = [Outcome(*row) for row in store.execute(_OUTCOMES)]
    kinds = defaultdict(list)
    for run_id, kind in store.execute(_STANDING_FLAGS):
        kinds[run_id].append(kind)
    withdrawn = corrections.withdrawn_names(store)
    for run in outcomes:
        if run.imported:
            run.withdrawn = withdrawn.get(run.task)
        run.done = bool(run.done)
        run.flag_kinds = tuple(kinds.get(run.id, ()))
        run.skills = run.skills and _skills(run.skills)
        run.hardware = run.hardware and _hardware(run.hardware)
    return outcomes


@lru_cache(maxsize=256)
def _skills(stored: str) -> str:
    return "+".join(sorted(json.loads(stored)))


@lru_cache(maxsize=256)
def _hardware(stored: str) -> str:
    found = json.loads(stored)
    return " + ".join([f"{found.get('cores')} x {found.get('cpu')}", *found.get("gpus", [])])
