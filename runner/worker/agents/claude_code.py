"""Claude Code, the real program."""

import shlex

from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.worker.agents.options import ProgramOptions, check_model_agent
from runner.worker.agents.outside.driving import INSIDE, Closing, Program, drive
from runner.worker.agents.outside.packages import PACKAGES
from runner.worker.spec import RunSpec
from runner.worker.workbench import Workbench
from tasks.folder import Task

_PACKAGE = PACKAGES["claude-code"]
# It would otherwise ask other models for small jobs and sub-agents, which the gateway refuses.
_MODEL_VARIABLES = (
    "ANTHROPIC_DEFAULT_OPUS_MODEL",
    "ANTHROPIC_DEFAULT_SONNET_MODEL",
    "ANTHROPIC_DEFAULT_HAIKU_MODEL",
    "CLAUDE_CODE_SUBAGENT_MODEL",
)


class Agent:
    version = _PACKAGE.version

    def check(self, task: Task, spec: RunSpec) -> None:
        check_model_agent(spec, ProgramOptions)

    def work(self, bench: Workbench) -> str:
        model, effort = str(bench.spec.model), bench.spec.options.get("effort")
        words = [f"{INSIDE}/{_PACKAGE.command}", "--print", f"--model={model}"]
        words += ["--dangerously-skip-permissions", "--output-format=stream-json", "--verbose"]
        # A task's repository may hold settings and hooks of its authors.
        words += ["--setting-sources=user", "--strict-mcp-config"]
        words += [f"--effort={effort}"] if effort else []
        # WebFetch runs in the sandbox, so it cannot work even where the web is allowed.
        unusable = "WebFetch" if bench.task.config.rules.web else "WebFetch,WebSearch"
        start = shlex.join([*words, f"--disallowed-tools={unusable}"])
        milliseconds = str(int(min(bench.spec.seconds, 86_400) * 1000) + 60_000)
        variables = {
            **dict.fromkeys(_MODEL_VARIABLES, model),
            "IS_SANDBOX": "1",  # Or it refuses to skip permissions as root.
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "API_TIMEOUT_MS": "3600000",
            "BASH_MAX_TIMEOUT_MS": milliseconds,
        }
        return drive(bench, Program(start, f"{start} --continue", variables, _closing))


def _closing(event: Record) -> Closing | None:
    if event.get("type") != "result":
        return None
    # Its subtype can say "success" on an error.
    fault = loose.string(event.get("result")) or loose.string(event.get("subtype")) or "an error"
    return Closing(fault if event.get("is_error") else "")
