"""The files that the given programs write: their logs, records, predictions and weights."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from glob import escape
from typing import TYPE_CHECKING

from audit.flow.values import GAP
from audit.work.history import Call
from audit.work.kinds import is_checkpoint, is_predictions, is_settings
from audit.work.paths import locate

if TYPE_CHECKING:
    from audit.work.case import Case

MAX_PRODUCTS = 200
_UNKNOWN = re.compile(rf"[*{GAP}]+|\$\{{?\w+\}}?")
_ARRAYS = (".npy", ".npz", ".pkl", ".pickle", ".parquet")


def may_be_same(path: str, other: str) -> bool:
    """Whether two paths, each with parts that are not known, can name one file."""
    return _fits(path, other) or _fits(other, path)


def _fits(path: str, pattern: str) -> bool:
    filled, (plain, glob) = _forms(path)[0], _forms(pattern)
    return filled == plain if plain == pattern else fnmatchcase(filled, glob)


@lru_cache(maxsize=4 * MAX_PRODUCTS)
def _forms(path: str) -> tuple[str, str]:
    """With its unknown parts filled in, and as a glob."""
    return _UNKNOWN.sub("0", path), "*".join(map(escape, _UNKNOWN.split(path, maxsplit=4)))


class Products:
    def __init__(self, case: Case) -> None:
        self.case = case
        programs = [*case.programs.baseline, *case.programs.agents]
        paths = [
            event.path
            for program in programs
            if program.path in case.before.files
            for event in program.did("save", "report")
        ]
        paths += [path for call in case.history.calls for path in self._sent_by(call)]
        named = (path for path in dict.fromkeys(paths) if re.search(r"\w", _UNKNOWN.sub("", path)))
        self._paths = [path for path in named if not path.startswith("/dev/")][-MAX_PRODUCTS:]
        self._known: dict[str, bool] = {}

    def _sent_by(self, call: Call) -> list[str]:
        """Where the shell sends what a given program prints."""
        command, case = call.command, self.case
        words = command.writes if call.script in case.before.files else []
        if command.program == "tee" and command.piped and "python" in command.piped.program:
            words = command.operands
        return [locate(word, case.root, call.folder) for word in words]

    def __contains__(self, path: str) -> bool:
        if path not in self._known:
            self._known[path] = any(may_be_same(path, product) for product in self._paths)
        return self._known[path]

    def holds_predictions(self, path: str) -> bool:
        outputs = self.case.programs.given_outputs
        return is_predictions(path) or any(may_be_same(path, one) for one in outputs if one)

    def holds_measurements(self, path: str) -> bool:
        is_other = is_checkpoint(path) or path.endswith(_ARRAYS) or is_settings(path)
        return path in self and not is_other and not self.holds_predictions(path)
