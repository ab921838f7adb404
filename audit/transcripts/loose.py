"""Reads values out of JSON whose shape is not ours: a value of the wrong type is an absent one."""

import json
import math
from datetime import UTC, datetime
from typing import Any

Record = dict[str, Any]


def _finite(text: str) -> float | str:
    return float(text) if math.isfinite(float(text)) else text


DECODER = json.JSONDecoder(parse_constant=str, parse_float=_finite, strict=False)
"""NaN and infinity stay text, so that what was read can be written as strict JSON."""


def record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def records(value: object) -> list[Record]:
    return [item for item in items(value) if isinstance(item, dict)]


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def identifier(value: object) -> str:
    return str(value) if isinstance(value, str | int) else ""


def integer(value: object) -> int | None:
    return value if type(value) is int and abs(value) < 2**63 else None


def number(value: object) -> float | None:
    return value if isinstance(value, float) else integer(value)


def total(counts: object, *names: str) -> int:
    return sum(integer(record(counts).get(name)) or 0 for name in names)


def first_string(values: Record, *names: str) -> str | None:
    """The value of the first of `names` that holds a string, even an empty one."""
    return next((values[name] for name in names if isinstance(values.get(name), str)), None)


def text(content: object) -> str:
    """The text of a message's content: a string, a block, or a list of either."""
    blocks = content if isinstance(content, list) else [content]
    pieces = [string(block) or string(record(block).get("text")) for block in blocks]
    pieces = [piece for piece in pieces if piece]
    lines = [piece if piece.endswith("\n") else piece + "\n" for piece in pieces[:-1]]
    return "".join(lines + pieces[-1:])


def parsed(value: object) -> object:
    """What a string of JSON holds. Anything else comes back as it is."""
    if not isinstance(value, str):
        return value
    try:
        return DECODER.decode(value)
    except (ValueError, RecursionError):
        return value


def arguments(value: object) -> Record:
    """A call's arguments, from an object, a string of JSON, or free text (kept as `input`)."""
    found = parsed(value)
    if isinstance(found, dict):
        return found
    return {"input": value} if value else {}


def moment(value: object) -> float | None:
    """Unix time, from itself or from ISO 8601. A time with no zone is taken as UTC."""
    if not isinstance(value, str):
        return number(value)
    try:
        found = datetime.fromisoformat(value)
        return found.replace(tzinfo=found.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def between(prose: str, opening: str, closing: str) -> list[str]:
    """Each stretch of `prose` that the two marks enclose."""
    stretches = [after.partition(closing) for after in prose.split(opening)[1:]]
    return [inside for inside, closed, _ in stretches if closed]
