"""The ending of a model agent that cannot go on."""

from audit.events import Ending
from runner.worker.workbench import Workbench


def fail(bench: Workbench, reason: str) -> None:
    """If the model never got to speak, the set-up is at fault, and the run is no result."""
    if not bench.sandbox.breach:
        spoke = bench.budget.tokens_used > 0
        bench.give_up(Ending(owner="agent" if spoke else "infrastructure", reason=reason))
