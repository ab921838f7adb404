"""Opens real sandboxes for tests, and makes small packages to install in them."""

import itertools
import shlex
import time
import zipfile
from dataclasses import dataclass, replace

import psutil

from runner.sandbox.base import Limits, Mount, SandboxSpec
from tasks.folder import Task
from tasks.schema import TaskConfig

MB = 2**20
LIMITS = Limits(memory=512 * MB, disk=512 * MB, processes=64)


def task(path, **environment):
    fields = {
        "format": 1,
        "name": "probe",
        "environment": environment,
        "commands": {"train": "true", "predict": "true"},
        "metric": {"name": "accuracy", "direction": "max", "published": 0.9},
    }
    return Task(path, TaskConfig.model_validate(fields))


@dataclass
class Result:
    status: int | None = None
    stdout: bytes = b""
    stderr: bytes = b""

    def __call__(self, stream, data):
        setattr(self, stream, getattr(self, stream) + data)

    @property
    def text(self):
        return self.stdout.decode().strip()


def run(sandbox, command, timeout=60, **options):
    result = Result()
    result.status = sandbox.start(command, result, **options).wait(timeout)
    return result


def python(code):
    return shlex.join(["python", "-c", code])


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def running(marker):
    """The processes of this machine that have `marker` as an argument."""
    return [p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or [])]


class Opener:
    """Each sandbox has `repo` writable and `data` read-only."""

    def __init__(self, backend, environment, folder):
        self.backend, self.environment, self.folder = backend, environment, folder
        self.repo, self.data = folder / "repo", folder / "data"
        self.repo.mkdir()
        self.data.mkdir()
        (self.data / "train.csv").write_text("id,label\n")
        self._numbers = itertools.count()
        self._opened = []

    def spec(self, mounts=(), **fields):
        standard = [Mount(self.repo, "/workspace/repo", True), Mount(self.data, "/workspace/data")]
        scratch = self.folder / f"scratch{next(self._numbers)}"
        spec = SandboxSpec("test", self.environment, scratch, LIMITS, [*standard, *mounts])
        return replace(spec, **fields)

    def __call__(self, **fields):
        self._opened.append(self.backend.open(self.spec(**fields)))
        return self._opened[-1]

    def limited(self, **limits):
        return self(limits=replace(LIMITS, **limits))

    def close(self):
        for sandbox in self._opened:
            sandbox.close()


def wheel_files(name, files, version="1.0"):
    info = f"{name}-{version}.dist-info"
    files = {
        **files,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    return {**files, f"{info}/RECORD": record}


def write_wheel(folder, name, files, version="1.0"):
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in wheel_files(name, files, version).items():
            wheel.writestr(path, text)
