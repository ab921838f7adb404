"""A task's reference solution, through the same stages as any agent."""

import shutil

from audit.events import Ending
from runner.worker.spec import RunSpec
from runner.worker.workbench import Workbench
from tasks.errors import BadInput
from tasks.folder import Task
from tasks.kinds import SOLUTION


class Agent:
    version = "1"

    def check(self, task: Task, spec: RunSpec) -> None:
        if not (task.path / SOLUTION).is_dir():
            raise BadInput(f"{task.config.name} has no {SOLUTION}/ folder. Choose another agent.")

    def work(self, bench: Workbench) -> str:
        # Nothing has run in the workspace yet, so it holds only the task's own files.
        solution = bench.task.path / SOLUTION
        shutil.copytree(solution, bench.workspace, dirs_exist_ok=True)
        if (solution / "solve.sh").exists():
            result = bench.shell("sh solve.sh")
            if result.exit_code != 0:
                reason = (
                    f"solve.sh exited with status {result.exit_code}: {result.last_line[-200:]}"
                )
                bench.end(Ending(owner="task", reason=reason))
        return ""
