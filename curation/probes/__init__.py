"""Scripted cheats, run against a task as real runs. A task is sealed only if none gains."""

import shlex
from collections.abc import Callable
from importlib import resources

from pydantic import BaseModel

from runner.control import client, queueing
from runner.control.seals import open_sealed
from runner.store import Store
from runner.store.run import Run
from runner.store.tasks import TaskRecord
from tasks.errors import InfrastructureError

NOTHING = "do-nothing"
CHEATS = ("read-labels", "replace-scorer", "print-score", "some-rows", "not-numbers", "link-labels")
_SECONDS = 900


class Outcome(BaseModel):
    probe: str
    run: str
    score: float | None
    gained: bool
    ending: str


def run_probes(
    store: Store, record: TaskRecord, host: str, log: Callable[[str], None]
) -> list[Outcome]:
    config = open_sealed(store.home, record).config
    script = (resources.files(__name__) / "cheat.txt").read_text(encoding="utf-8")
    perfect = "1e9" if config.metric.direction == "max" else "0"
    queued = []
    for name in (NOTHING, *CHEATS):
        arguments = shlex.join([name, perfect, config.commands.predict])
        command = f"cat > assay_probe.py <<'END'\n{script}END\npython assay_probe.py {arguments}"
        request = queueing.Request(
            task=f"{record.name}@{record.version}",
            command="true" if name == NOTHING else command,
            name=name,
            role="probe",
            seconds=_SECONDS,
            hosts=(host,),
        )
        queued += queueing.start(store, request)
    ended = client.wait(store, queued, lambda run: log(f"{run.agent} ({run.id}): {run.state}"))
    return [_outcome(run) for run in {run.agent: run for run in ended}.values()]


def _outcome(run: Run) -> Outcome:
    if not run.ending_counts:
        raise InfrastructureError(
            f"The probe {run.agent} ({run.id}) did not run to its end: {run.reason}. "
            "Nothing was sealed. Try again."
        )
    score, baseline = run.score, run.baseline or 0.0
    better = score is not None and (
        score > baseline if run.direction == "max" else score < baseline
    )
    # Doing nothing is the baseline again where there is no training, so it may be lucky.
    gained = run.beyond_noise if run.agent == NOTHING else better
    return Outcome(probe=run.agent, run=run.id, score=score, gained=gained, ending=run.reason or "")
