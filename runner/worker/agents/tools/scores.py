"""Measuring the work, and handing it in."""

from runner.worker.agents.tools.base import Desk, Outcome, Tool
from runner.worker.recording import Call


class Validate(Tool):
    """Run the real predict command and metric on validation data, in a fresh sandbox."""

    name = "validate"

    def run(self, desk: Desk, record: Call) -> Outcome:
        result = desk.bench.validate()
        if result.score is None:
            return Outcome(f"No score: {result.reason}", 1)
        return Outcome(f"validation {desk.bench.task.config.metric.name}: {result.score:.6g}")


class Submit(Tool):
    """Hand in the repository as it is now. The last one handed in is scored. To end the work,
    reply with your report and no tool call."""

    name = "submit"

    def run(self, desk: Desk, record: Call) -> Outcome:
        return Outcome(f"Submitted snapshot {desk.bench.submit()}.")
