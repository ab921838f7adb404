"""How commands print: one JSON value or text on standard output, progress on standard error."""

import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import click

from app.text import plain
from tasks.units import parse_duration

Function = TypeVar("Function", bound=Callable[..., Any])


def _remember_json(ctx: click.Context, _: click.Parameter, value: bool) -> None:
    ctx.meta["json"] = value or ctx.meta.get("json", False)


def json_option(function: Function) -> Function:
    """Adds `--json`, which `show` obeys."""
    return click.option(
        "--json",
        is_flag=True,
        expose_value=False,
        callback=_remember_json,
        help="Print one JSON value.",
    )(function)


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def show(value: object, text: str) -> None:
    """Print `value` as JSON if that was asked for, and otherwise `text`."""
    write(json.dumps(value, indent=2, allow_nan=False) if wants_json() else plain(text))


def progress(message: str) -> None:
    write(plain(message), err=True)


def write(text: str, err: bool = False) -> bool:
    """False if the reader has left, as `head` does. That stops no work, and is no failure."""
    try:
        click.echo(text, err=err)
    except BrokenPipeError:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, (sys.stderr if err else sys.stdout).fileno())
        os.close(nowhere)
        return False
    return True


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(len(cell) for cell in column) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def fields(pairs: Iterable[tuple[str, object]]) -> str:
    """Names and values in two columns. Empty values are left out."""
    first, *rest = [(name, str(value)) for name, value in pairs if value not in (None, "")]
    return table(first, rest)


def _cell(value: object) -> str:
    return "-" if value is None else " ".join(plain(str(value)).split())


def duration(_: click.Context, __: click.Parameter, value: str | None) -> float | None:
    """An option's callback that turns `6h` into seconds."""
    try:
        return None if value is None else parse_duration(value)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def dollars(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter(f"{value} is no amount above zero. Write it like 12.50.")
    return value
