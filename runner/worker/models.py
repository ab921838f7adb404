"""Gives the work stage its model: the gateway, and what the sandbox needs to use it."""

from collections.abc import Mapping
from pathlib import Path

from runner.home import Home
from runner.sandbox.base import Mount
from runner.worker import programs, skills
from runner.worker.agents.brief import brief
from runner.worker.agents.outside import driving
from runner.worker.agents.outside.packages import PACKAGES
from runner.worker.agents.reminders import Reminders
from runner.worker.gateway.server import Gateway
from runner.worker.gateway.terms import Hooks, Terms
from runner.worker.workbench import Workbench
from tasks.errors import InfrastructureError

PORT = 47_600
"""Each sandbox has a loopback of its own, so runs never contend for it."""
URL = f"http://127.0.0.1:{PORT}"
PORTS = {PORT: f"{programs.INSIDE}/gateway.sock"}


def open_gateway(bench: Workbench, tools: Path, keys: Mapping[str, str]) -> Gateway:
    """`tools` is the folder that the sandbox shows at `programs.INSIDE`."""
    spec = bench.spec
    (tools / "prompt.md").write_text(brief(bench), encoding="utf-8")
    # A short run is not kept waiting for longer than it was to last.
    give_back = min(spec.waiting.give_back, spec.seconds)
    terms = Terms(
        model=str(spec.model),
        price=spec.price,
        web=bench.task.config.rules.web,
        patience=min(spec.waiting.patience, give_back),
        give_back=give_back,
    )
    hooks = Hooks(bench.emit, bench.end, Reminders(bench.budget, bench.skills).take)
    return Gateway(tools / "gateway.sock", keys, terms, bench.budget, hooks)


def variables(bench: Workbench, gateway: Gateway) -> dict[str, str]:
    return {
        "ANTHROPIC_API_KEY": gateway.token,
        "ANTHROPIC_BASE_URL": URL,
        "OPENAI_API_KEY": gateway.token,
        "OPENAI_BASE_URL": f"{URL}/v1",
        "ASSAY_MODEL": str(bench.spec.model),
        "ASSAY_PROMPT": f"{programs.INSIDE}/prompt.md",
    }


def mounts(bench: Workbench) -> list[Mount]:
    """The run's skills and its agent's program, read-only."""
    found = [Mount(bench.folder.skills, skills.INSIDE)] if bench.skills else []
    if package := PACKAGES.get(bench.spec.agent):
        home = Home(bench.stages.job.environments.parent)
        if not package.is_installed(home.cache):
            raise InfrastructureError(package.absent(home.path))
        found.append(Mount(package.folder(home.cache).resolve(), driving.INSIDE))
    if bench.spec.program and (folder := bench.spec.program.folder):
        if not folder.is_dir():
            raise InfrastructureError(f"The agent's folder {folder} is not on this host. Copy it.")
        # At its own path, because the scripts of a virtual environment hold that path.
        found.append(Mount(folder, str(folder)))
    return found
