"""The scheduler's memory of each run's model variables: all that it knows beyond the store."""

import time
from collections.abc import Collection, Mapping, Sequence

from runner.store.run import Run

# The command that queued a run this fresh is still on its way, with that run's own variables.
_FRESH = 2.0


class Keyring:
    def __init__(self) -> None:
        self._held: dict[str, dict[str, str]] = {}

    def receive(
        self, keys: Mapping[str, str], named: Collection[str], unfinished: Sequence[Run]
    ) -> None:
        """Give the variables to the runs that were named, and to any that has lost its own."""
        for run in unfinished:
            orphaned = self.missing(run) and time.time() - (run.queued_at or 0) > _FRESH
            if (run.id in named or orphaned) and set(run.variables) <= set(keys):
                self._held[run.id] = {name: keys[name] for name in run.variables}

    def of(self, run: Run) -> dict[str, str]:
        return self._held.get(run.id, {})

    def missing(self, run: Run) -> str | None:
        """Why the run has to wait, if it does."""
        if not run.variables or self.of(run):
            return None
        return f"waits for its key: set {' and '.join(run.variables)}, and run `assay runs wait`"

    def pass_on(self, run: Run, retry: Run | None) -> None:
        """Forget a finished run's variables, unless its retry needs them."""
        keys = self._held.pop(run.id, None)
        if keys and retry:
            self._held[retry.id] = keys
