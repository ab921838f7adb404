"""A task folder on disk."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from tasks.errors import BadInput, explain
from tasks.schema import TaskConfig


@dataclass(frozen=True)
class Task:
    path: Path
    config: TaskConfig

    @property
    def has_validation(self) -> bool:
        return (self.path / "val" / "labels").is_dir()


def load_task(path: Path) -> Task:
    """Read task.toml only, so this also works on a copy that has no test labels."""
    file = path / "task.toml"
    try:
        fields = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        return Task(path, TaskConfig.model_validate(fields))
    except ValidationError as error:
        raise explain(file, error) from None
    except (OSError, ValueError) as error:
        raise BadInput(f"{file} cannot be read: {error}") from None
