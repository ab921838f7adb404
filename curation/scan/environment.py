"""The parts of task.toml that the scan needs. A draft's may be incomplete, or absent."""

import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from runner.home import Home
from runner.sandbox import backend, environments
from tasks.errors import AssayError, BadInput, explain
from tasks.folder import Task
from tasks.schema import Environment, TaskConfig

_OF_CLASSES = ("accuracy", "error", "f1_macro", "auroc")


@dataclass(frozen=True)
class Setting:
    shape: str
    are_classes: bool | None
    is_timed: bool
    environment: Environment


def read_setting(folder: Path) -> Setting:
    file, recorded = folder / "task.toml", _recorded(folder / "split.json")
    try:
        fields = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.is_file() else {}
        environment = Environment.model_validate(fields.get("environment", {}))
    except ValidationError as error:
        raise explain(file, error) from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{file} is not valid TOML in UTF-8: {error}. Correct it.") from None
    metric = _field(fields, "metric", "name")
    are_classes = True if metric in _OF_CLASSES else None
    # Without task.toml's word, a run would hand over every window at once.
    shape = _field(fields, "data", "shape") or ("rows" if fields else recorded.get("shape", "rows"))
    is_timed = recorded.get("method") == "by time"
    return Setting(shape, are_classes, is_timed, environment)


def _recorded(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError):
        return {}


def _field(fields: dict[str, Any], section: str, name: str) -> str:
    table = fields.get(section)
    return str(table.get(name, "")) if isinstance(table, dict) else ""


def installed_packages(
    folder: Path, wanted: Environment, log: Callable[[str], None]
) -> Path | str | None:
    """The site-packages of the task's environment, or why they cannot be had."""
    if wanted.image or wanted.dockerfile:
        return "It is a Docker image. Unpack its site-packages, and give them with --site-packages."
    if not wanted.pip:
        return None
    known: dict[str, Any] = {"name": folder.name, "environment": wanted}
    config = TaskConfig.model_construct(**known)
    try:
        built = backend("local", Home.find().environments).prepare(Task(folder, config), log)
    except AssayError as error:
        return f"It could not be built. {str(error).splitlines()[0]}"
    return environments.site_packages(built)
