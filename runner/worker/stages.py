"""What the sandbox of each stage can see. Only the scorer's is ever given labels."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from runner.sandbox.base import Backend, Limits, Mount, Sandbox, SandboxSpec
from runner.worker.spec import Job
from tasks.folder import Task


@dataclass(frozen=True)
class Stages:
    job: Job
    task: Task
    backend: Backend
    environment: str
    scratch: Path

    def new_folder(self, purpose: str) -> Path:
        """A path in the scratch folder that nothing has yet."""
        self.scratch.mkdir(parents=True, exist_ok=True)
        return self.scratch / f"{purpose}-{secrets.token_hex(4)}"

    def work(
        self,
        repo: Path,
        mounts: Sequence[Mount],
        path: Sequence[str],
        variables: Mapping[str, str],
        ports: Mapping[int, str],
    ) -> Sandbox:
        spec = self._spec([*self._workspace(repo), *mounts])
        variables = {**spec.variables, **variables}
        return self.backend.open(replace(spec, path=list(path), variables=variables, ports=ports))

    def predict(self, repo: Path, inputs: Path, output: Path) -> Sandbox:
        own = [Mount(inputs, "/workspace/inputs")] if inputs.exists() else []
        own.append(Mount(output, "/workspace/output", writable=True))
        return self.backend.open(self._spec([*self._workspace(repo), *own]))

    def reproduce(self, repo: Path) -> Sandbox:
        return self.backend.open(self._spec(self._workspace(repo)))

    def score(self, mounts: Sequence[Mount]) -> Sandbox:
        return self.backend.open(replace(self._spec(mounts), workdir="/tmp", gpus=[]))

    def _workspace(self, repo: Path) -> list[Mount]:
        mounts = [Mount(repo, "/workspace/repo", writable=True)]
        for name in ("task.md", "paper.pdf", "data", "assets"):
            if (self.task.path / name).exists():
                mounts.append(Mount(self.task.path / name, f"/workspace/{name}"))
        return mounts

    def _spec(self, mounts: Sequence[Mount]) -> SandboxSpec:
        spec, resources = self.job.spec, self.task.config.resources
        return SandboxSpec(
            run=self.job.label,
            environment=self.environment,
            scratch=self.new_folder("sandbox"),
            limits=Limits(spec.memory, resources.disk, resources.processes, spec.cores),
            mounts=list(mounts),
            variables={"ASSAY_SEED": str(spec.seed), "PYTHONUNBUFFERED": "1"},
            gpus=self.job.gpus,
        )
