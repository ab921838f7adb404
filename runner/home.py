"""Where assay keeps its state."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from tasks.errors import BadInput


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def find(cls) -> "Home":
        """`ASSAY_HOME`, or else the XDG data folder. It is created private to the user."""
        path = Path(os.environ.get("ASSAY_HOME") or platformdirs.user_data_dir("assay"))
        path = path.expanduser().resolve()
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(
                f"{path} cannot hold assay's state: {error.strerror}. "
                "Set ASSAY_HOME to a folder that you can write to."
            ) from None
        return cls(path)

    @property
    def database(self) -> Path:
        return self.path / "assay.db"

    @property
    def settings(self) -> Path:
        return self.path / "settings.toml"

    @property
    def cache(self) -> Path:
        """Downloads and model answers. All of it can be fetched again."""
        return self.path / "cache"

    @property
    def environments(self) -> Path:
        return self.path / "environments"

    @property
    def drafts(self) -> Path:
        return self.path / "drafts"

    @property
    def skills(self) -> Path:
        return self.path / "skills"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    def task(self, content_hash: str) -> Path:
        return self.path / "tasks" / content_hash

    def card(self, content_hash: str) -> Path:
        """Beside the task's folder, for it names the folder's hash."""
        return self.task(content_hash).with_suffix(".md")

    def run(self, run_id: str) -> Path:
        return self.path / "runs" / run_id
