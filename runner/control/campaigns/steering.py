"""Starting, pausing, resuming and cancelling a campaign."""

from runner.control import queueing
from runner.control.campaigns import planning
from runner.control.campaigns.file import Campaign
from runner.control.client import wake
from runner.control.stopping import request_stop
from runner.store import Store, campaigns, runs
from runner.store.campaigns import CampaignRecord
from tasks.errors import BadInput


def start(store: Store, campaign: Campaign, source: str) -> planning.Plan:
    """Queue what is missing, and set the campaign running."""
    wanted = planning.every_run(store, campaign)
    with store.transaction():
        plan = planning.missing_of(store, campaign, wanted)
        campaigns.save(store, campaign.name, campaign.cost_cap, source)
        for run in plan.missing:
            queueing.enqueue(store, run)
    wake(store, plan.missing)
    return plan


def pause(store: Store, name: str) -> CampaignRecord:
    """No more of its runs start. Those that have started go on."""
    return _set_state(store, name, "paused")


def resume(store: Store, name: str) -> CampaignRecord:
    record = _set_state(store, name, "running")
    wake(store)
    return record


def cancel(store: Store, name: str) -> CampaignRecord:
    """Stop its unfinished runs. Those whose work is done are still scored, and count."""
    with store.transaction():
        campaigns.set_state(store, campaigns.get(store, name).name, "cancelled")
        for run in runs.unfinished(store, "queued", "working"):
            if run.campaign == name and not run.stop_requested:
                request_stop(store, run)
    wake(store)
    return campaigns.get(store, name)


def _set_state(store: Store, name: str, state: str) -> CampaignRecord:
    with store.transaction():
        if campaigns.get(store, name).state == "cancelled":
            raise BadInput(f"{name} was cancelled. Run `assay campaign start` on its file again.")
        campaigns.set_state(store, name, state)
        return campaigns.get(store, name)
