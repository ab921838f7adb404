"""The Docker backend."""

import os
import sys
import tempfile
from functools import cached_property
from pathlib import Path

import docker
from docker.errors import ImageNotFound
from pydantic import BaseModel, ConfigDict

from runner.home import Home
from runner.sandbox import containers, engine, environments, images, nvidia
from runner.sandbox.base import Sandbox, SandboxSpec
from runner.sandbox.buildlog import BuildLog
from runner.sandbox.environments import Log
from runner.settings import read_table
from tasks.errors import InfrastructureError
from tasks.folder import Task


class DockerSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    image: str = "python:{python}"
    """The base for a task that names none."""


class DockerBackend:
    def __init__(self, folder: Path) -> None:
        self._environments = folder

    @cached_property
    def _api(self) -> docker.APIClient:
        return engine.connect()

    def problem(self) -> str | None:
        try:
            with engine.failing_as("The Docker engine does not answer"):
                self._api.ping()
        except InfrastructureError as error:
            return str(error)
        return None

    def prepare(self, task: Task, log: Log) -> str:
        wanted, output = task.config.environment, BuildLog(log)
        definition = environments.define(wanted)
        with engine.failing_as("Docker failed"), tempfile.TemporaryFile() as context:
            if wanted.dockerfile:
                name, digest = images.pack_context(task, wanted.dockerfile, context)
                definition["dockerfile"] = [name, digest]
            else:
                base = wanted.image or self._default_image(wanted.python)
                definition["image"] = images.find(self._api, base, output)

            def build(folder: Path) -> dict[str, object]:
                image = str(definition.get("image", ""))
                image = image or images.build_dockerfile(self._api, context, name, output)
                return images.finish(self._api, image, wanted, folder, output)

            return environments.cached(self._environments, definition, build, log, self._has_image)

    def open(self, spec: SandboxSpec) -> Sandbox:
        record = environments.record(spec.environment)
        environments.touch(spec.environment)
        image, python = str(record["image"]), str(record["executable"])
        return nvidia.checked(containers.open_sandbox(self._api, spec, image, python), spec.gpus)

    def clean_up(self, run: str) -> None:
        with engine.failing_as(f"The containers of {run} could not be removed"):
            engine.remove_labelled(self._api, f"{containers.RUN_LABEL}={run}")

    def remove_image(self, image: str) -> None:
        with engine.failing_as(f"The image {image} could not be removed"):
            try:
                self._api.remove_image(image)
            except ImageNotFound:
                return

    def _default_image(self, python: str | None) -> str:
        settings = read_table(Home(self._environments.parent).settings, "docker", DockerSettings)
        image = os.environ.get("ASSAY_DOCKER_IMAGE") or settings.image
        return image.replace("{python}", python or ".".join(map(str, sys.version_info[:2])))

    def _has_image(self, environment: str) -> bool:
        try:
            engine.describe(self._api, str(environments.record(environment)["image"]))
        except ImageNotFound:
            return False
        return True
