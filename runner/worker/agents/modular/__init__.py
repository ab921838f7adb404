"""The Modular scaffold of RE-Bench: Prompter, Generator, Discriminator, Actor and Toolkit."""

from importlib.metadata import version

from audit.events import Message
from runner.worker.agents.brief import GO_ON, brief
from runner.worker.agents.modular.loop import Loop
from runner.worker.agents.options import ModularOptions, check_model_agent
from runner.worker.agents.talk.model import Model
from runner.worker.agents.tools import Toolkit
from runner.worker.spec import RunSpec
from runner.worker.workbench import Workbench
from tasks.folder import Task

_OPENING = "Begin. Work with the tools. When you are done, reply with your report and no tool call."


class Agent:
    version = version("assay")

    def check(self, task: Task, spec: RunSpec) -> None:
        check_model_agent(spec, ModularOptions)

    def work(self, bench: Workbench) -> str:
        options = ModularOptions.model_validate(bench.spec.options)
        system = brief(bench)
        bench.emit(Message(role="user", text=system))
        loop = Loop(Model(bench, options), Toolkit(bench), options, system)
        loop.begin(_OPENING)
        report = loop.run()
        for _ in range(options.go_on):
            loop.tell(f"{GO_ON} {bench.budget.describe()}")
            later = loop.run()
            if not loop.acted:
                break
            report = later
        return report
