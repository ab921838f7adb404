"""Calls a task's `score(output, labels)`, and writes down its answer."""

from __future__ import annotations

import importlib
import json
from pathlib import Path
from typing import Any


def plain(value: Any) -> Any:
    """NumPy's and PyTorch's numbers, as Python's."""
    return value.item() if hasattr(value, "item") else repr(value)


def main() -> None:
    folder = Path("/scoring")
    score = importlib.import_module("scorer").score
    (folder / "answer" / "loaded").touch()
    try:
        answer = {"value": score(folder / "output", folder / "labels")}
    except ValueError as error:
        answer = {"invalid": str(error)[:500] or "the scorer refused the predictions"}
    except Exception as error:
        # The scorer worked on the baseline, so the predictions are what broke it. To blame the
        # task would let an agent take its own bad runs out of the results.
        answer = {"invalid": f"the scorer failed on these predictions: {error!r}"[:500]}
    (folder / "answer" / "answer.json").write_text(json.dumps(answer, default=plain))


if __name__ == "__main__":
    main()
