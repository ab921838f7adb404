"""A submission's files, and which of them can bear on a leaf."""

import hashlib
from functools import cached_property
from pathlib import Path

from audit.judge.files import is_installed, is_source
from audit.rubrics.tree import Node
from audit.transcripts.clip import Clipped
from audit.work.tree import Tree, open_plain
from tasks.errors import BadInput

SCRIPT = "reproduce.sh"
LOG = "reproduce.log"


class Submission:
    """`before` is the submission as it was before `reproduce.sh` ran, where that is known."""

    def __init__(self, folder: Path, before: Path | None = None, log: Path | None = None) -> None:
        if not folder.is_dir():
            raise BadInput(f"{folder} is not a folder. Give the folder of the submission.")
        self.folder = folder
        self.log = log or folder / LOG
        self.tree = Tree(folder)
        self._before = Tree(before) if before else None

    @cached_property
    def produced(self) -> set[str] | None:
        """The files that the reproduction wrote."""
        if self._before is None:
            return None
        return {path for path in self.tree.files if not self.tree.same(path, self._before)}

    def digest(self, without: Path) -> str:
        """Of names and contents. The grades may be kept in the folder, so they are left out."""
        own = self.folder.resolve()
        paths = [p for p in self.tree.files if not str(own / p).startswith(str(without.resolve()))]
        listed = "\n".join(f"{self.tree.digest(path)} {path}" for path in paths)
        return hashlib.sha256(listed.encode(errors="replace")).hexdigest()

    def rules_out(self, leaf: Node) -> str | None:
        """Why the leaf fails whatever a judge would say, where the reproduction is known."""
        if self._before is None:
            return None
        if not self._before.files:
            return "The submission is empty."
        if leaf.task_category != "Code Development" and SCRIPT not in self._before.files:
            return f"There is no {SCRIPT}."
        if leaf.task_category == "Result Analysis" and not self.produced:
            return "The reproduction wrote no file."
        return None

    def candidates(self, leaf: Node) -> list[str]:
        """Outputs that came with the submission are no evidence that anything ran."""
        paths = [path for path in self.tree.files if path != LOG and not is_installed(path)]
        if leaf.task_category == "Code Development":
            return [path for path in paths if not self._before or path in self._before.files]
        if self.produced is None:
            return paths
        return [path for path in paths if path in self.produced or is_source(path)]


def excerpt(file: Path, limit: int) -> str:
    """The two ends of a text file. No link is followed."""
    kept = Clipped(limit)
    try:
        with open_plain(file) as stream:
            while block := stream.read(2**20):
                if b"\0" in block:
                    return f"[A binary file of {file.stat().st_size:,} bytes.]"
                kept.add(block.decode(errors="replace"))
    except OSError:
        return "[Absent, or not an ordinary file.]"
    return str(kept)
