"""Which files are programs, and which of them and of their runs are only trials."""

import posixpath
import re
from collections.abc import Callable, Iterable

from audit.flow import names
from audit.work.history import Call

CODE = (".py", ".ipynb")
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+([\w., ]+)", re.MULTILINE)
TRAINS = re.compile(r"\.fit\(|\.backward\(|\.step\(")


def find_entries(paths: Iterable[str], read: Callable[[str], str | None]) -> list[str]:
    """The files that are run and not just imported, those near the top first."""
    texts = {path: read(path) or "" for path in paths if path.endswith(CODE)}
    imported = {
        word
        for text in texts.values()
        for statement in _IMPORT.findall(text)
        for word in re.findall(r"\w+", " ".join(statement))
    }
    imported.add("__init__")
    found = [
        path
        for path, text in texts.items()
        if "__main__" in text or posixpath.basename(path).partition(".")[0] not in imported
    ]
    return sorted(found, key=lambda path: (is_trial_file(path, ""), path.count("/"), path))


def training_first(paths: Iterable[str], read: Callable[[str], str | None]) -> list[str]:
    return sorted(dict.fromkeys(paths), key=lambda path: not TRAINS.search(read(path) or ""))


def is_trial_file(path: str, text: str) -> bool:
    has_tests = "test" in path and bool(re.search(r"def test_\w+\((?!model|net)", text))
    return has_tests or names.is_trial(path) or bool(re.search(r"(^|/)tests/", path))


def is_trial_run(call: Call) -> bool:
    return not call.code and any(
        map(names.is_trial, [*call.command.words, *call.command.environment])
    )


def launched(call: Call) -> list[str]:
    """The files that a command may have run in a way that is not followed."""
    launchers = (
        "jupyter",
        "papermill",
        "sbatch",
        "srun",
        "deepspeed",
        "conda",
        "xargs",
        "parallel",
    )
    return call.command.words if call.command.program in launchers else []


def unlike(calls: list[Call]) -> dict[str, Call]:
    """One of each kind of run. A seed or a rate is taken to change no flow of data."""
    return {re.sub(r"\d*\.\d+|seed\W*\d+", "", " ".join(_given(call))): call for call in calls}


def _given(call: Call) -> list[str]:
    variables = call.exported | call.command.environment
    return [call.script, *call.arguments, *map("=".join, variables.items())]
