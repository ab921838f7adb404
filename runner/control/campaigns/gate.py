"""Holds back the queued runs of a campaign that is paused, or could pass its cap on cost."""

from runner.store import Store, campaigns
from runner.store.run import Run


class Gate:
    """For one round of placing, inside its transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._rules = campaigns.rules(store)
        self._committed: dict[str, float] = {}

    def refusal(self, run: Run) -> str | None:
        if run.campaign is None:
            return None
        state, cap = self._rules[run.campaign]
        if state == "paused":
            return f"paused: `assay campaign resume {run.campaign}` goes on"
        if cap is None or not run.cost_limit:
            return None
        if run.campaign not in self._committed:
            self._committed[run.campaign] = campaigns.committed_cost(self._store, run.campaign)
        if self._committed[run.campaign] + run.cost_limit > cap + 1e-9:
            return f"waits: it could pass the cost cap of ${cap:g}. Raise cost_cap, and start again"
        return None

    def admit(self, run: Run) -> None:
        if run.campaign in self._committed:
            self._committed[run.campaign] += run.cost_limit or 0.0
