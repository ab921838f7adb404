"""The Toolkit: what the built-in agents' models can call. Each tool acts inside the sandbox."""

from pydantic import ValidationError

from audit.events import ToolCall
from audit.transcripts.clip import clip
from runner.worker.agents.talk.turns import Answer
from runner.worker.agents.tools.base import Desk, Outcome, Tool
from runner.worker.agents.tools.files import EditFile, ReadFile, ReadPaper, WriteFile
from runner.worker.agents.tools.scores import Submit, Validate
from runner.worker.agents.tools.shell import Bash, CheckJob, StartJob, StopJob
from runner.worker.workbench import Workbench
from tasks.errors import explain


class Toolkit:
    def __init__(self, bench: Workbench, submits: bool = True) -> None:
        tools: list[type[Tool]] = [Bash, ReadFile, WriteFile, EditFile, StartJob, CheckJob, StopJob]
        if (bench.task.path / "paper.pdf").exists():
            tools.append(ReadPaper)
        if bench.task.has_validation:
            tools.append(Validate)
        if submits:
            tools.append(Submit)
        self.specs = [tool.spec() for tool in tools]
        self.desk = Desk(bench)
        self._tools = {tool.name: tool for tool in tools}

    def parse(self, call: ToolCall) -> Tool | str:
        """The call, ready to run, or what is wrong with it."""
        if call.tool not in self._tools:
            return f"There is no tool {call.tool!r}. The tools are {', '.join(self._tools)}."
        if set(call.arguments) == {"input"}:
            return f"The arguments of {call.tool} were not a JSON object. Call it again."
        try:
            return self._tools[call.tool].model_validate(call.arguments)
        except ValidationError as error:
            return str(explain(call.tool, error))

    def use(self, call: ToolCall, room: int) -> Answer:
        """Run and record the call. The answer is cut to `room` characters."""
        bench = self.desk.bench
        # A command that began now would be killed at once, and could leave a file half written.
        if spent := bench.budget.exhausted():
            bench.end(spent)
        bench.check()
        tool = self.parse(call)
        shown = call if isinstance(tool, str) else tool.as_recorded(call)
        record = bench.recorder.begin(shown.tool, dict(shown.arguments))
        outcome = Outcome(tool, 2) if isinstance(tool, str) else tool.run(self.desk, record)
        if outcome.goes_on:
            return Answer(call.call, outcome.text)
        record.end(outcome.exit_code, outcome.text)
        bench.check()
        text = "\n".join(part for part in (record.output.rstrip(), outcome.text) if part)
        return Answer(call.call, clip(text, room) or "(no output)", outcome.exit_code != 0)
