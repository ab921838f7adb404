"""The errors that a user is meant to read. Each message names the cause and the mend."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class AssayError(Exception):
    """Shown as a message with no traceback. The command exits with `exit_status`."""

    exit_status = 3


class CheckFailed(AssayError):
    """A check said no: not reproduced, a leak found, a run flagged."""

    exit_status = 1


class BadInput(AssayError):
    """Something that the user gave cannot be used."""

    exit_status = 2


class InfrastructureError(AssayError):
    """The machine, an engine or a remote service failed."""

    exit_status = 3


def explain(source: object, error: ValidationError) -> BadInput:
    """Turn pydantic's report on the file `source` into one line for each bad field."""
    lines = []
    for problem in error.errors(include_url=False):
        field = ".".join(str(part) for part in problem["loc"])
        if problem["type"] == "missing":
            text = "is missing. Add it."
        elif problem["type"] == "extra_forbidden":
            text = "is not a known field. Check its spelling, or remove it."
        elif problem["type"] == "value_error":
            text = problem["msg"].removeprefix("Value error, ")
        else:
            text = f"is {problem['input']!r:.60}. {problem['msg']}."
        lines.append(f"{source}: {field} {text}" if field else f"{source}: {text}")
    return BadInput("\n".join(lines))
