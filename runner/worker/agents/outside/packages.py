"""The pinned builds of Claude Code and Codex, which assay keeps in its own cache."""

import os
import platform
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from runner.keys import without_keys
from tasks.errors import BadInput, InfrastructureError

_PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}


@dataclass(frozen=True)
class Package:
    agent: str
    npm: str
    version: str
    binary: str
    """Inside the package for this processor. It needs no Node.js to run."""

    def folder(self, cache: Path) -> Path:
        return cache / "agents" / f"{self.agent}-{self.version}"

    @property
    def command(self) -> str:
        return self.binary.format(machine=platform.machine())

    def is_installed(self, cache: Path) -> bool:
        return (self.folder(cache) / self.command).is_file()

    def absent(self, home: Path) -> str:
        return (
            f"{self.agent} {self.version} is not installed on {platform.node()}. "
            f"Run `assay agents install {self.agent}` there, with ASSAY_HOME={home}."
        )


PACKAGES = {
    package.agent: package
    for package in (
        Package("claude-code", "@anthropic-ai/claude-code", "2.1.358", "claude"),
        Package(
            "codex", "@openai/codex", "0.177.3", "vendor/{machine}-unknown-linux-musl/bin/codex"
        ),
    )
}


def install(package: Package, cache: Path) -> None:
    """None of the package's code runs here: it only ever runs in a sandbox."""
    if package.is_installed(cache):
        return
    processor = _PROCESSORS.get(platform.machine())
    if platform.system() != "Linux" or processor is None:
        raise BadInput(f"{package.agent} runs only on Linux, on x86-64 or Arm. Use such a host.")
    npm = shutil.which("npm")
    if npm is None:
        raise InfrastructureError("npm is needed for the download. Install Node.js, and try again.")
    target = package.folder(cache)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as work:
        flags = [
            "--prefix",
            work,
            "--ignore-scripts",
            "--no-audit",
            "--no-fund",
            "--include=optional",
        ]
        done = subprocess.run(
            [npm, "install", *flags, f"{package.npm}@{package.version}"],
            cwd=work,
            env=without_keys(os.environ),
            capture_output=True,
            text=True,
        )
        built = Path(work, "node_modules", f"{package.npm}-linux-{processor}")
        if done.returncode or not (built / package.command).is_file():
            raise InfrastructureError(
                f"npm could not fetch {package.npm} {package.version}. Check the network and "
                f"npm's registry, and try again.\n{done.stderr.strip()[-600:]}"
            )
        shutil.rmtree(target, ignore_errors=True)
        built.rename(target)
