"""A task folder on disk."""

import os
import stat
import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from tasks.errors import BadInput, explain
from tasks.schema import TaskConfig
from tasks.scoring import read_labels
from tasks.tree import content_hash, file_hash, unreadable, walk
from tasks.units import show_size
from tasks.windows import window_ids

__all__ = ["Task", "check_task", "content_hash", "load_task"]

MAX_CONFIG = 2**20
_SPLIT_IN_PARTS = ("test", "val", "assets")
_SEEN_BY_AGENT = ("repo", "data", "assets", "val/inputs", "test/inputs")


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
        _require_file(file, "Give the path of a task folder, which has one at its top.")
        if file.stat().st_size > MAX_CONFIG:
            raise BadInput(f"{file} is over the limit of {show_size(MAX_CONFIG)}. Shorten it.")
        fields = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        return Task(path, TaskConfig.model_validate(fields))
    except ValidationError as error:
        raise explain(file, error) from None
    except OSError as error:
        raise unreadable(error) from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{file} is not valid TOML in UTF-8: {error}. Correct it.") from None


def check_task(path: Path) -> Task:
    """Load a task, and raise BadInput unless its whole folder is usable and safe."""
    task = load_task(path)
    try:
        _check_entries(path)
        _check_named_files(task)
        _check_hidden_parts(task)
        _check_assets(task)
    except OSError as error:
        raise unreadable(error) from None
    return task


def _require_file(path: Path, mend: str) -> None:
    if not path.is_file():
        raise BadInput(f"{path} is missing, or is not a plain file. {mend}")


def _require_folder(path: Path, mend: str) -> None:
    if not path.is_dir():
        raise BadInput(f"{path} is missing, or is not a folder. {mend}")


def _check_entries(root: Path) -> None:
    for path, mode in walk(root):
        if stat.S_ISLNK(mode):
            _check_link(root, path)
        elif not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            raise BadInput(f"{path} is a pipe, a socket or a device. Remove it.")


def _check_link(root: Path, link: Path) -> None:
    """Each part, such as repo/ or test/labels/, is shown to other stages, so links stay inside."""
    names = link.relative_to(root).parts
    depth = 2 if names[0] in _SPLIT_IN_PARTS else 1
    if len(names) <= depth:
        raise BadInput(f"{link} is a symbolic link. Put the real file or folder in its place.")
    part, target = root.joinpath(*names[:depth]), link.readlink()
    as_written = Path(os.path.normpath(link.parent.relative_to(part) / target))
    as_followed = Path(os.path.realpath(link))
    leaves = as_written.is_absolute() or ".." in as_written.parts
    if leaves or not as_followed.is_relative_to(part.resolve()):
        raise BadInput(
            f"{link} links to {target}. A link must be relative and stay inside "
            f"{part.relative_to(root)}/. Copy the file in, or remove the link."
        )


def _check_named_files(task: Task) -> None:
    _require_file(task.path / "task.md", "Write the agent's instructions there.")
    _require_folder(task.path / "repo", "Put the paper's code there.")
    for optional in ("data", "val"):
        if (task.path / optional).exists():
            _require_folder(task.path / optional, "Move it into a folder of that name.")
    if dockerfile := task.config.environment.dockerfile:
        _require_file(task.path / dockerfile, "Add it, or correct environment.dockerfile.")
    if scorer := task.config.metric.scorer:
        _require_file(task.path / scorer, "Add it, or correct metric.scorer.")
        if any(Path(scorer).is_relative_to(part) for part in _SEEN_BY_AGENT):
            raise BadInput(
                f"{task.path / 'task.toml'}: metric.scorer is {scorer!r}, among the agent's own "
                "files. Move it beside task.toml."
            )


def _check_hidden_parts(task: Task) -> None:
    kind, has_val = task.config.kind, task.has_validation or (task.path / "val/inputs").exists()
    for name in task.config.traits.needs:
        if not (task.path / name).exists():
            raise BadInput(f"{task.path / name} is missing. Add it: a {kind} task needs it.")
    if task.config.traits.has_baseline:
        for split in ("test", "val") if has_val else ("test",):
            _check_split(task, task.path / split)
    elif has_val:
        raise BadInput(f"{task.path / 'val'} is of no use to a {kind} task. Remove it.")


def _check_split(task: Task, split: Path) -> None:
    _require_folder(split / "inputs", "Put what predict reads there.")
    _require_folder(split / "labels", "Put what the scorer reads there.")
    labels = None if task.config.metric.scorer else read_labels(task.config, split / "labels")
    if task.config.data.shape == "stream":
        windows = split / "inputs" / "windows.jsonl"
        _require_file(windows, "A stream task keeps its windows there, one on each line.")
        ids = window_ids(windows)
        if labels and ids != list(labels.by_id):
            raise BadInput(
                f"{windows} and {split / 'labels' / 'labels.csv'} differ in their ids. "
                "Give both the same ids, in time order."
            )


def _check_assets(task: Task) -> None:
    for name, asset in task.config.assets.items():
        path = task.path / "assets" / name
        if not path.exists():
            raise BadInput(f"{path} is missing. Fetch it from {asset.url}, or drop assets.{name}.")
        found = content_hash(path) if path.is_dir() else file_hash(path)
        if found != asset.sha256:
            raise BadInput(
                f"{path} has the sha256 {found}, but assets.{name}.sha256 in task.toml is "
                f"{asset.sha256}. Fetch it again, or correct the pin."
            )
