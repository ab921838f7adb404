"""A program that the user declared as an agent in settings.toml."""

from runner.worker.agents.options import ProgramOptions, check_model_agent
from runner.worker.agents.outside.driving import Program, drive
from runner.worker.spec import RunSpec
from runner.worker.workbench import Workbench
from tasks.folder import Task


class Agent:
    version = "unknown"
    """The run records the one in the settings, where they give one."""

    def check(self, task: Task, spec: RunSpec) -> None:
        check_model_agent(spec, ProgramOptions)

    def work(self, bench: Workbench) -> str:
        own = bench.spec.program
        assert own
        return drive(bench, Program(own.command, own.resume or own.command, own.variables))
