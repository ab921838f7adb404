"""Calls each `check_NAME(output, labels)` of a task's validators, and writes down the outcomes."""

from __future__ import annotations

import importlib
import json
from pathlib import Path

FOLDER = Path("/scoring")
OUTPUT = FOLDER / "output"


def failure(error: Exception) -> str:
    """A crash fails the work too, or an agent could void a bad run by causing one."""
    if isinstance(error, (AssertionError, ValueError, RecursionError, MemoryError)):
        return str(error)[:300] or "failed"
    if isinstance(error, OSError) and OUTPUT in Path(str(error.filename)).parents:
        return f"{Path(error.filename).relative_to(OUTPUT)}: {error.strerror}"
    return f"the validator crashed: {error!r}"[:300]


def require_pass(returned: object) -> None:
    """Any other value would pass for true, `{"success": False}` among them."""
    if str(returned) not in ("None", "True", "False"):
        raise TypeError(f"returned {returned!r}. Return nothing, True or False")
    if str(returned) == "False":
        raise AssertionError("returned False")


def main() -> None:
    passed, failed = [], {}
    validators = importlib.import_module("scorer")
    (FOLDER / "answer" / "loaded").touch()
    for name, check in list(vars(validators).items()):
        # A helper that was imported, such as scikit-learn's check_array, is no validator.
        if not name.startswith("check_") or getattr(check, "__module__", None) != "scorer":
            continue
        try:
            require_pass(check(OUTPUT, FOLDER / "labels"))
            passed.append(name)
        except Exception as error:
            failed[name] = failure(error)
    answer = {"passed": passed, "failed": failed}
    (FOLDER / "answer" / "answer.json").write_text(json.dumps(answer))


if __name__ == "__main__":
    main()
