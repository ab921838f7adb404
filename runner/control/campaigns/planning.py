"""The runs that a campaign describes, and which of them are still missing."""

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from runner.control import queueing
from runner.control.campaigns.file import AgentEntry, Allocation, Campaign
from runner.store import Store, campaigns
from runner.store.run import Run
from runner.worker.agents import WITHOUT_MODEL
from tasks.errors import BadInput

MAX_RUNS = 50_000
# What makes two runs of one agent comparable. Hosts and the sandbox may change between starts.
_DEFINING = ("agent", "command", "options", "tokens", "cost", "cores", "memory", "seed")


@dataclass(frozen=True)
class Plan:
    total: int
    missing: list[Run]
    """In the order in which to queue them."""

    @property
    def hours(self) -> float:
        return sum(run.time_limit or 0.0 for run in self.missing) / 3600

    @property
    def gpu_hours(self) -> float:
        return sum((run.time_limit or 0.0) * run.needs["gpus"] for run in self.missing) / 3600

    def cost_ceiling(self, cap: float | None) -> float | None:
        """The most that the missing runs can cost, or None if nothing bounds it."""
        limits = [run.cost_limit for run in self.missing if run.model]
        if None in limits:
            return None
        ceiling = sum(limit or 0.0 for limit in limits)
        return min(ceiling, cap or ceiling)


def plan(store: Store, campaign: Campaign) -> Plan:
    return missing_of(store, campaign, every_run(store, campaign))


def every_run(store: Store, campaign: Campaign) -> list[Run]:
    """Repeat by repeat, with the agents taking turns to go first, so none gets a better hour."""
    variants = list(_variants(campaign))
    blocks = list(itertools.product(dict.fromkeys(campaign.tasks), campaign.every_allocation))
    if len(variants) * sum(allocation.repeats for _, allocation in blocks) > MAX_RUNS:
        raise BadInput(f"{campaign.name} has over {MAX_RUNS:,} runs. Split it into several files.")
    versions = campaigns.task_versions(store, campaign.name)
    ordered = {}
    for block, (task, allocation) in enumerate(blocks):
        pinned = f"{task}@{versions[task]}" if task in versions else task
        for turn, variant in enumerate(variants):
            for repeat, run in enumerate(_repeats(store, campaign, pinned, allocation, *variant)):
                ordered[run.cell] = ((repeat, block, (turn - block - repeat) % len(variants)), run)
    return [run for _, run in sorted(ordered.values(), key=lambda pair: pair[0])]


def missing_of(store: Store, campaign: Campaign, wanted: Sequence[Run]) -> Plan:
    """A run is missing unless an attempt at it is unfinished, or counts."""
    latest, missing = campaigns.latest_attempts(store, campaign.name), []
    for run in wanted:
        earlier = latest.get(str(run.cell))
        if earlier:
            _require_same(campaign, earlier, run)
            run.retry_of, run.attempt = earlier.id, earlier.attempt + 1
        if earlier is None or (earlier.state == "done" and not earlier.ending_counts):
            missing.append(run)
    return Plan(len(wanted), missing)


def _variants(campaign: Campaign) -> Iterator[tuple[AgentEntry, str | None, list[str]]]:
    for entry in campaign.agents:
        inherits = entry.command is None and entry.agent not in WITHOUT_MODEL
        models = entry.models if entry.models is not None else campaign.models * inherits
        skill_sets = entry.skills if entry.skills is not None else campaign.skills * inherits
        choices: Sequence[str | None] = models
        for model, skills in itertools.product(choices or [None], skill_sets or [[]]):
            if model and campaign.cost_cap and not campaign.cost:
                raise BadInput(
                    f"{campaign.name} has cost_cap but no cost, so one run could spend it all. "
                    "Add cost, the most that each run may spend."
                )
            yield entry, model, sorted(skills)


def _repeats(
    store: Store,
    campaign: Campaign,
    task: str,
    allocation: Allocation,
    entry: AgentEntry,
    model: str | None,
    skills: list[str],
) -> list[Run]:
    request = queueing.Request(
        task=task,
        agent=entry.agent or "command",
        command=entry.command,
        name=entry.label,
        model=model,
        skills=tuple(skills),
        options=entry.options,
        repeats=allocation.repeats,
        seed=campaign.seed,
        seconds=allocation.seconds,
        tokens=campaign.tokens if model else None,
        cost=campaign.cost if model else None,
        hosts=tuple(campaign.hosts),
        sandbox=campaign.sandbox,
        cores=campaign.cores,
        memory=campaign.memory,
    )
    planned = queueing.plan(store, request)
    # With `repeats` and `time`, more repeats later add to the same runs. An allocation is a
    # treatment of its own.
    treatment = str(allocation) if campaign.allocations else allocation.seconds
    for repeat, run in enumerate(planned):
        run.campaign = campaign.name
        run.allocation = str(allocation) if campaign.allocations else None
        place = [run.task, run.task_version, entry.label, model, skills, treatment, repeat]
        run.cell = json.dumps(place)
    return planned


def _require_same(campaign: Campaign, earlier: Run, run: Run) -> None:
    for field in _DEFINING:
        if earlier.spec[field] != run.spec[field]:
            raise BadInput(
                f"{campaign.name} already ran {run.agent} with another {field} (see {earlier.id}), "
                "and results would mix the two. Give the agent or the campaign a new name."
            )
