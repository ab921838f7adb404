"""Calls FUNCTION of MODULE on each case, and records the numbers that it returns.

It shares a process with the agent's code, so it decides nothing. The validators do that later.
"""

import importlib
import json
import sys
from pathlib import Path


def flattened(value: object) -> list[object]:
    if isinstance(value, (list, tuple)):
        return [number for item in value for number in flattened(item)]
    return [value]


def main() -> None:
    sys.path.insert(0, ".")
    function = getattr(importlib.import_module(sys.argv[1]), sys.argv[2])
    for name, arguments in json.loads(Path("/workspace/inputs/cases.json").read_text()).items():
        try:
            answer = " ".join(map(str, flattened(function(*arguments))))
        except Exception as error:
            answer = f"raised {error!r}"
        Path("/workspace/output", name).write_text(answer)


if __name__ == "__main__":
    main()
