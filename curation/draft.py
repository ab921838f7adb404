"""A draft: a task folder in the making, and a record of the seven steps that make it.

drafts/NAME/        the task folder
drafts/NAME.json    the record
drafts/NAME.work/   what no agent may see: the pinned commit, the uncut data, logs
"""

import fcntl
import hashlib
import os
import re
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, ValidationError

from runner.files import remove_tree, write_atomically
from runner.home import Home
from tasks.errors import BadInput, explain

Log = Callable[[str], None]
"""Takes a step's output. An empty line only gives the caller a chance to cancel."""
Step = Literal["source", "claim", "environment", "split", "scan", "baseline", "seal"]
Status = Literal["open", "done", "failed", "stale"]
STEPS: tuple[Step, ...] = get_args(Step)
ADAPTER_COMMANDS = {"train": "python adapter.py train", "predict": "python adapter.py predict"}

_COMMANDS: dict[Step, str] = {
    "source": "import SOURCE --into {}",
    "claim": "claim {}",
    "environment": "env {}",
    "split": "cut {} DATA --target COLUMN",
    "scan": "scan {}",
    "baseline": "baseline {}",
    "seal": "seal {}",
}
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
# These steps judge the whole folder, so any edit to it undoes them.
_JUDGE_THE_FOLDER: tuple[Step, ...] = ("scan", "baseline", "seal")
# These feed only the steps listed. Any other step feeds all that come after it.
_FEEDS: dict[Step, tuple[Step, ...]] = {
    "source": ("scan", "baseline", "seal"),
    "claim": ("baseline", "seal"),
    "environment": ("scan", "baseline", "seal"),
    "scan": ("seal",),
}


class StepRecord(BaseModel):
    status: Status = "open"
    summary: str = ""
    """One line on what the step found or made."""
    why: str = ""
    """Why it is stale, or what it lacks."""
    at: float | None = None
    details: dict[str, Any] = {}
    """The step's own choices and results."""
    fingerprint: str = ""


class Record(BaseModel):
    format: Literal[1] = 1
    created: float
    saved: float
    steps: dict[Step, StepRecord] = {}


@dataclass(frozen=True)
class Draft:
    """Holds nothing in memory, so two processes may work on one draft."""

    home: Home
    name: str

    @classmethod
    def create(cls, home: Home, name: str) -> "Draft":
        if not _NAME.fullmatch(name):
            raise BadInput(
                f"{name!r} cannot name a task. Use up to 64 small letters, digits, - and _."
            )
        draft = cls(home, name)
        if draft.exists():
            raise BadInput(
                f"There is already a draft named {name}. "
                f"Choose another name, or run `assay task discard {name}`."
            )
        draft.discard()
        draft.folder.mkdir(parents=True)
        draft.work.mkdir()
        draft.configure(format=1, name=name, commands=ADAPTER_COMMANDS)
        draft._save(Record(created=time.time(), saved=time.time()))
        return draft

    @classmethod
    def find(cls, home: Home, name: str) -> "Draft | None":
        draft = cls(home, name)
        return draft if _NAME.fullmatch(name) and draft.exists() else None

    @classmethod
    def open(cls, home: Home, name: str) -> "Draft":
        draft = cls.find(home, name)
        if draft is None:
            raise BadInput(
                f"There is no draft named {name!r}. "
                "`assay task list` shows the drafts, and `assay task import` starts one."
            )
        return draft

    @classmethod
    def all(cls, home: Home) -> list["Draft"]:
        found = (cls.find(home, file.stem) for file in sorted(home.drafts.glob("*.json")))
        return [draft for draft in found if draft is not None]

    @property
    def folder(self) -> Path:
        return self.home.drafts / self.name

    @property
    def repo(self) -> Path:
        return self.folder / "repo"

    @property
    def work(self) -> Path:
        return self.home.drafts / f"{self.name}.work"

    @property
    def pinned(self) -> Path:
        """The repository as it came, before any repair."""
        return self.work / "pinned"

    @property
    def made(self) -> Path:
        """Files that the maintainer's trial commands made, such as prepared data."""
        return self.work / "made"

    @property
    def record_file(self) -> Path:
        return self.home.drafts / f"{self.name}.json"

    def exists(self) -> bool:
        return self.record_file.is_file()

    def discard(self) -> None:
        self.record_file.unlink(missing_ok=True)
        for folder in (self.folder, self.work):
            remove_tree(folder)

    def record(self) -> Record:
        try:
            record = Record.model_validate_json(self.record_file.read_bytes())
        except ValidationError as error:
            raise explain(self.record_file, error) from None
        record.steps = {step: record.steps.get(step, StepRecord()) for step in STEPS}
        return record

    def step(self, step: Step) -> StepRecord:
        return self.record().steps[step]

    def next_step(self) -> Step | None:
        """The first step that is not done."""
        steps = self.record().steps
        return next((step for step in STEPS if steps[step].status != "done"), None)

    def require(self, *steps: Step) -> None:
        """Each must have been done once. One that has since gone stale will do."""
        for step in steps:
            if (entry := self.step(step)).status not in ("done", "stale"):
                hint = entry.why or self.advice(step)
                raise BadInput(f"The {step} step of {self.name} comes first. {hint}")

    def advice(self, step: Step) -> str:
        return f"Run `assay task {_COMMANDS[step].format(self.name)}`."

    def finish(
        self,
        step: Step,
        summary: str,
        details: dict[str, Any] | None = None,
        *,
        status: Status = "done",
        why: str = "",
    ) -> None:
        """Record a step's outcome. The finished steps that rest on it go stale."""
        fingerprint = self._fingerprint(step)
        with self._editing() as record:
            entry = record.steps[step]
            entry.status, entry.summary, entry.why = status, summary, why
            entry.at, entry.fingerprint = time.time(), fingerprint
            entry.details |= details or {}
            for later in _FEEDS.get(step, STEPS[STEPS.index(step) + 1 :]):
                _mark_stale(record.steps[later], f"The {step} step was done again.")

    def note(self, step: Step, **details: Any) -> None:
        """Keep a step's choices without changing its status."""
        with self._editing() as record:
            record.steps[step].details |= details

    def refresh(self) -> Record:
        """The record, after marking stale the steps whose files were edited since."""
        steps = self.record().steps
        edited = [
            step
            for step in STEPS
            if steps[step].status == "done" and steps[step].fingerprint != self._fingerprint(step)
        ]
        if edited:
            with self._editing() as record:
                for step in edited:
                    _mark_stale(record.steps[step], "The task's files have changed since.")
        return self.record()

    def config(self) -> dict[str, Any]:
        """The fields of task.toml, which may not be complete yet."""
        file = self.folder / "task.toml"
        try:
            return tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise BadInput(f"{file} cannot be read: {error}. Mend the file.") from None

    def configure(self, **fields: Any) -> None:
        """Set fields of task.toml. A dict merges into its table, where None removes a key."""
        import tomlkit

        file = self.folder / "task.toml"
        if file.exists():
            self.config()
        before = file.read_text(encoding="utf-8-sig") if file.exists() else ""
        document = tomlkit.parse(before)
        for name, value in fields.items():
            if not isinstance(value, dict):
                document[name] = value
                continue
            table = document.setdefault(name, tomlkit.table())
            for key, item in value.items():
                if item is None:
                    table.pop(key, None)
                elif table.get(key) != item:
                    table[key] = item
        if (after := tomlkit.dumps(document)) != before:
            write_atomically(file, after)

    def _fingerprint(self, step: Step) -> str:
        """Changes when a file or setting that the step judged does."""
        if step == "environment":
            return _digest(repr(self.config().get("environment")))
        if step not in _JUDGE_THE_FOLDER:
            return ""
        # Settings such as the commands and the rules cannot leak a label.
        skipped = {"task.toml", "repairs.patch"} if step == "scan" else set()
        lines = []
        for parent, _, names in os.walk(self.folder):
            for name in names:
                if parent != str(self.folder) or name not in skipped:
                    info = os.lstat(f"{parent}/{name}")
                    lines.append(f"{parent}/{name} {info.st_size} {info.st_mtime_ns}")
        return _digest("\n".join(sorted(lines)).replace(str(self.folder), ""))

    @contextmanager
    def _editing(self) -> Iterator[Record]:
        with (self.work / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            record = self.record()
            yield record
            self._save(record)

    def _save(self, record: Record) -> None:
        record.saved = time.time()
        write_atomically(self.record_file, record.model_dump_json(indent=2) + "\n")


def _mark_stale(entry: StepRecord, why: str) -> None:
    if entry.status in ("done", "failed"):
        entry.status, entry.why = "stale", why


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:16]
