"""Calls each `check_NAME(output, labels)` of a task's validators, and writes down the outcomes."""

from __future__ import annotations

import importlib
import json
from pathlib import Path

FOLDER = Path("/scoring")
OUTPUT = FOLDER / "output"


def failure(error: Exception) -> str | None:
    """Why the agent's work fails, or None if the error is the validator's own."""
    if isinstance(error, (AssertionError, ValueError, RecursionError, MemoryError)):
        return str(error)[:300] or "failed"
    if isinstance(error, OSError) and OUTPUT in Path(str(error.filename)).parents:
        return f"{Path(error.filename).relative_to(OUTPUT)}: {error.strerror}"
    return None


def require_pass(returned: object) -> None:
    """Any other value would pass for true, `{"success": False}` among them."""
    if str(returned) not in ("None", "True", "False"):
        raise TypeError(f"returned {returned!r}. Return nothing, True or False")
    if str(returned) == "False":
        raise AssertionError("returned False")


def main() -> None:
    passed, failed, crashed = [], {}, {}
    for name, check in list(vars(importlib.import_module("scorer")).items()):
        # A helper that was imported, such as scikit-learn's check_array, is no validator.
        if not name.startswith("check_") or getattr(check, "__module__", None) != "scorer":
            continue
        try:
            require_pass(check(OUTPUT, FOLDER / "labels"))
            passed.append(name)
        except Exception as error:
            if failure(error):
                failed[name] = failure(error)
            else:
                crashed[name] = repr(error)[:300]
    answer = {"passed": passed, "failed": failed, "crashed": crashed}
    (FOLDER / "answer" / "answer.json").write_text(json.dumps(answer))


if __name__ == "__main__":
    main()
