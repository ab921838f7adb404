"""The task's own `train`, through the same stages as any agent."""

from audit.events import Ending
from runner.worker.spec import RunSpec
from runner.worker.workbench import Workbench
from tasks.folder import Task


class Agent:
    version = "1"

    def check(self, task: Task, spec: RunSpec) -> None:
        """Every task has a baseline."""

    def work(self, bench: Workbench) -> str:
        result = bench.shell(bench.task.config.commands.train)
        if result.exit_code == 0 and bench.task.has_validation:
            bench.validate()
        elif result.exit_code != 0 and not bench.sandbox.breach:
            reason = f"train exited with status {result.exit_code}: {result.last_line[-200:]}"
            bench.end(Ending(owner="agent", reason=reason.removesuffix(": ")))
        return ""
