"""The inputs of a `stream` task: one JSON object with an `id` on each line, in time order."""

import json
from pathlib import Path

from tasks.errors import BadInput
from tasks.units import show_size

MAX_WINDOW = 16 * 2**20


def window_ids(file: Path) -> list[str]:
    ids = []
    with file.open("rb") as lines:
        for number, line in enumerate(iter(lambda: lines.readline(MAX_WINDOW + 1), b""), start=1):
            if len(line) > MAX_WINDOW:
                raise BadInput(f"{file}:{number} is over {show_size(MAX_WINDOW)}. Shorten it.")
            if line.strip():
                ids.append(_window_id(line, f"{file}:{number}"))
    if not ids or len(set(ids)) < len(ids):
        raise BadInput(f"{file} has no windows, or repeats an id. Give each window its own line.")
    return ids


def _window_id(line: bytes, where: str) -> str:
    try:
        window = json.loads(line)
    except (ValueError, RecursionError):
        window = None
    if not isinstance(window, dict) or type(window.get("id")) not in (str, int):
        raise BadInput(f'{where} is not a window. Write one JSON object, like {{"id": "w1"}}.')
    return str(window["id"])
