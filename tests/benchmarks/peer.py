"""Inspect, in an environment of its own, on the same Docker engine and image as assay."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from tests.benchmarks.measuring import NotMeasured, scratch, timed
from tests.rigs import docker

VERSION = "0.3.298"
OLDEST_ENGINE = 24
COMPOSE = f"""\
services:
  default:
    image: {docker.IMAGE}
    x-local: true
    command: tail -f /dev/null
    init: false
    network_mode: none
    stop_grace_period: 0s
"""
TASK = """\
import json, time

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, solver
from inspect_ai.util import sandbox

@solver
def shell(times):
    async def solve(state, generate):
        taken = []
        for _ in range(times):
            began = time.perf_counter()
            result = await sandbox().exec(["bash", "-c", "true"])
            taken.append(time.perf_counter() - began)
            assert result.success
        with open("commands.json", "w") as file:
            json.dump(taken, file)
        return state
    return solve

@task
def trivial(commands):
    reply = ModelOutput.from_content("mockllm/model", "done")
    reply.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return Task(
        dataset=[Sample(input="Say done.", target="done")],
        solver=[shell(commands), generate()],
        scorer=includes(),
        sandbox=("docker", "compose.yaml"),
        model=get_model("mockllm/model", custom_outputs=[reply]),
    )
"""


class Inspect:
    def __init__(self, program, folder):
        self._program, self._folder = program, folder
        (folder / "compose.yaml").write_text(COMPOSE)
        (folder / "trivial.py").write_text(TASK)

    def sample(self, commands=1):
        """The seconds of one whole sample, and of each of its shell commands."""
        options = ["-T", f"commands={commands}", "--display", "none", "--log-format", "json"]
        own = {f"XDG_{kind}_HOME": str(self._folder / kind) for kind in ("DATA", "CACHE")}
        ran = timed(self._program, "eval", "trivial.py", *options, cwd=self._folder, variables=own)
        [file] = (self._folder / "logs").glob("*trivial*.json")
        log = json.loads(file.read_text())
        file.unlink()
        assert log["status"] == "success", log.get("error")
        assert log["results"]["scores"][0]["metrics"]["accuracy"]["value"] == 1
        return ran.seconds, json.loads((self._folder / "commands.json").read_text())


@contextmanager
def inspect_on_docker():
    """While it is open, assay uses the same engine and image."""
    if os.geteuid() != 0 or not shutil.which("dockerd", path=docker.PATH):
        raise NotMeasured("it starts a dockerd of its own, which needs root and dockerd on PATH.")
    _require(["docker", "compose", "version"], "Inspect needs `docker compose`")
    with docker.dockerd() as engine, scratch() as folder:
        version = engine.api.version()["Version"]
        if int(version.partition(".")[0]) < OLDEST_ENGINE:
            raise NotMeasured(
                f"Inspect needs Docker engine {OLDEST_ENGINE} or newer, and this is {version}. "
                "Put a newer dockerd first on PATH."
            )
        os.environ.update(engine.variables)
        yield Inspect(_install(), folder)


def _install():
    folder = platformdirs.user_cache_path("assay-tests") / f"inspect-{VERSION}"
    program, uv = folder / "bin/inspect", Path(sys.executable).with_name("uv")
    if not program.exists():
        failure = "Inspect could not be installed"
        _require([uv, "venv", "--clear", "--python", sys.executable, folder], failure)
        install = [uv, "pip", "install", "--compile-bytecode", "--python", folder]
        _require([*install, f"inspect-ai=={VERSION}"], failure)
    return program


def _require(command, failure):
    try:
        subprocess.run(command, capture_output=True, text=True, check=True)
    except FileNotFoundError:
        raise NotMeasured(f"{failure}: {command[0]} is not on PATH.") from None
    except subprocess.CalledProcessError as error:
        raise NotMeasured(f"{failure}: {error.stderr.strip()[-300:]}") from None
