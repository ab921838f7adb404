"""The agent behind `--command`: one shell command."""

from audit.events import Ending
from runner.worker.spec import RunSpec
from runner.worker.workbench import Workbench
from tasks.errors import BadInput
from tasks.folder import Task

MAX_COMMAND = 100_000


class Agent:
    version = "1"

    def check(self, task: Task, spec: RunSpec) -> None:
        if not (spec.command or "").strip():
            raise BadInput("The command is empty. Give one, as in --command 'python train.py'.")
        try:
            size = len(str(spec.command).encode())
        except UnicodeEncodeError:
            raise BadInput("The command is not UTF-8. Write such bytes as escapes.") from None
        if size > MAX_COMMAND:
            raise BadInput(f"The command is over {MAX_COMMAND:,} bytes long. Shorten it.")

    def work(self, bench: Workbench) -> str:
        """The last line that it prints is its final message."""
        result = bench.shell(str(bench.spec.command))
        if result.exit_code != 0 and not bench.sandbox.breach:
            reason = f"the command exited with status {result.exit_code}"
            bench.give_up(Ending(owner="agent", reason=reason))
        return result.last_line
