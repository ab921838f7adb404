"""The default backend: Linux namespaces, with nothing to install."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from runner.sandbox import cgroups, environments, interpreters, layout, nvidia
from runner.sandbox.base import Limits, Mount, Sandbox, SandboxSpec
from runner.sandbox.buildlog import BuildLog
from runner.sandbox.environments import Log
from runner.sandbox.namespaces import open_sandbox
from tasks.errors import BadInput, InfrastructureError
from tasks.folder import Task

_SWITCHES = {
    "kernel.apparmor_restrict_unprivileged_userns": ("1", "0"),
    "kernel.unprivileged_userns_clone": ("0", "1"),
    "user.max_user_namespaces": ("0", "15000"),
}
"""Settings that forbid user namespaces: the value that does, and one that does not."""


class LocalBackend:
    def __init__(self, folder: Path) -> None:
        self._environments = folder

    def problem(self) -> str | None:
        if sys.platform != "linux":
            return "The local sandbox needs Linux. Run assay on a Linux machine."
        scratch = Path(tempfile.mkdtemp(prefix="assay-"))
        spec = SandboxSpec("probe", "", scratch, Limits(2**28, 2**28, 8), workdir="/tmp")
        try:
            open_sandbox(spec, interpreters.current().prefix, self._environments.parent, []).close()
        except InfrastructureError as error:
            return f"{error}. {_mend()}"
        return None

    def prepare(self, task: Task, log: Log) -> str:
        wanted = task.config.environment
        if wanted.image or wanted.dockerfile:
            raise BadInput(
                f"The task {task.config.name} names a Docker image or a Dockerfile, which the "
                "local sandbox cannot run. Use --sandbox docker."
            )

        def build(folder: Path) -> dict[str, object]:
            from runner.sandbox import venvs

            return venvs.build(wanted, folder, BuildLog(log))

        return environments.cached(self._environments, define(task), build, log, _has_its_python)

    def open(self, spec: SandboxSpec) -> Sandbox:
        prefix = Path(str(environments.record(spec.environment)["prefix"]))
        environments.touch(spec.environment)
        extra = [Mount(Path(spec.environment, "venv"), layout.ENVIRONMENT)]
        if spec.gpus:
            devices, variables = nvidia.expose(spec.gpus)
            extra += devices
            spec = replace(spec, variables={**spec.variables, **variables})
        sandbox = open_sandbox(spec, prefix, self._environments.parent, extra)
        return nvidia.checked(sandbox, spec.gpus)

    def clean_up(self, run: str) -> None:
        """Its processes died with the worker, so at most some empty cgroups remain."""
        cgroups.clean_up(run)


def define(task: Task) -> dict[str, object]:
    wanted = task.config.environment
    python = wanted.python or str(interpreters.current().executable)
    return environments.define(wanted) | {"python": python}


def _has_its_python(environment: str) -> bool:
    return Path(environment, "venv/bin/python").exists()


def _mend() -> str:
    for name, (forbids, allows) in _SWITCHES.items():
        file = Path("/proc/sys", *name.split("."))
        if file.exists() and file.read_text().strip() == forbids:
            return f"Allow user namespaces with `sysctl {name}={allows}`, or use --sandbox docker."
    return "It needs user namespaces, which most containers forbid. Use --sandbox docker."
