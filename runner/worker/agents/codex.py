"""Codex, the real program."""

import shlex

from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.worker.agents.options import ProgramOptions, check_model_agent
from runner.worker.agents.outside.driving import INSIDE, Closing, Program, drive
from runner.worker.agents.outside.packages import PACKAGES
from runner.worker.models import URL
from runner.worker.spec import RunSpec
from runner.worker.workbench import Workbench
from tasks.folder import Task

_PACKAGE = PACKAGES["codex"]
_PROVIDER = (
    f'{{name="assay",base_url="{URL}/v1",env_key="OPENAI_API_KEY",wire_api="responses",'
    "stream_max_retries=20,stream_idle_timeout_ms=3600000}"
)


class Agent:
    version = _PACKAGE.version

    def check(self, task: Task, spec: RunSpec) -> None:
        check_model_agent(spec, ProgramOptions)

    def work(self, bench: Workbench) -> str:
        settings = {
            "model_provider": "assay",
            "model_providers.assay": _PROVIDER,
            "web_search": "live" if bench.task.config.rules.web else "disabled",
            "model_reasoning_effort": bench.spec.options.get("effort"),
            # A login shell would reset PATH, and lose the task's Python and `validate`.
            "allow_login_shell": "false",
        }
        # assay's sandbox stands in for Codex's own, which cannot start inside it.
        words = ["--json", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox"]
        words.append(f"--model={bench.spec.model}")
        words += [f"--config={name}={value}" for name, value in settings.items() if value]
        codex, flags = f"{INSIDE}/{_PACKAGE.command} exec", shlex.join(words)
        program = Program(f"{codex} {flags} -", f"{codex} resume --last {flags} -", {}, _closing)
        return drive(bench, program)


def _closing(event: Record) -> Closing | None:
    if event.get("type") == "turn.failed":
        return Closing(loose.string(loose.record(event.get("error")).get("message")) or "an error")
    return Closing() if event.get("type") == "turn.completed" else None
