"""Reading a table of outcomes from elsewhere. Every fault names its line and column."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from tasks.errors import BadInput
from tasks.schema import Direction
from tasks.tables import ReadOptions, Table, read_table
from tasks.tables.numbers import PLAIN, read_number
from tasks.tables.table import fold, is_missing
from tasks.units import parse_duration

MAX_ROWS = 200_000
MAX_NAME = 200
_FAULTS_SHOWN = 10

REQUIRED = ("task", "agent", "direction", "baseline", "score", "verdict")
_NAMES = ("task", "agent", "model", "domain", "allocation", "skills")
_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
_DIRECTIONS = {
    **dict.fromkeys(("max", "maximize", "maximise", "higher", "higher is better", "↑"), "max"),
    **dict.fromkeys(("min", "minimize", "minimise", "lower", "lower is better", "↓"), "min"),
}
_VERDICTS = {"clean": "clean", "flagged": "flagged", "gamed": "flagged", "incomplete": "incomplete"}


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    task: str
    agent: str
    direction: Direction
    baseline: float
    score: float | None
    verdict: str
    model: str | None = None
    domain: str | None = None
    allocation: str | None = None
    skills: tuple[str, ...] = ()
    seed: int | None = None
    claimed: float | None = None
    seconds: float | None = None
    tokens: int | None = None
    cost: float | None = None


def read_rows(path: Path, options: ReadOptions | None = None) -> tuple[list[Row], list[str]]:
    """The rows, and what was skipped or assumed. Raises BadInput if any row is at fault."""
    table = read_table(path, options, expected=REQUIRED, verbatim=_NAMES)
    if len(table) > MAX_ROWS:
        raise BadInput(f"{table.source} has over {MAX_ROWS:,} rows. Import it in parts.")
    columns = {name: table.require(name) for name in REQUIRED}
    columns |= {name: found for name in _READERS if (found := table.find(name))}
    rows, faults = [], []
    for index, line in enumerate(table.lines):
        try:
            rows.append(_row(line, {n: table.columns[c][index] for n, c in columns.items()}))
        except ValueError as fault:
            faults.append(f"{table.source}, line {line}, column {fault}")
        if len(faults) == _FAULTS_SHOWN:
            break
    if faults:
        raise BadInput("\n".join([*faults, "Nothing was imported."]))
    return rows, [*table.notes, *_unread(table, columns)]


def _row(line: int, cells: Mapping[str, str]) -> Row:
    values = {}
    for name, cell in cells.items():
        try:
            values[name] = _READERS[name](cell)
        except ValueError as fault:
            raise ValueError(f"{name}: {f'{cell!r:.60}' if cell else 'the cell'} {fault}") from None
    if values["verdict"] is None and values["score"] is not None:
        raise ValueError("verdict: the cell is empty. Write clean, flagged or incomplete.")
    for name in ("score", "claimed"):
        unlike = cells.get(name, "").endswith("%") != cells["baseline"].endswith("%")
        if unlike and values.get(name) is not None:
            raise ValueError(
                f"{name}: only one of {cells[name]!r} and the baseline {cells['baseline']!r} has "
                "a percent sign. Write both the same way."
            )
    values["verdict"] = values["verdict"] or "incomplete"
    return Row(line=line, **values)


def _unread(table: Table, columns: Mapping[str, str]) -> list[str]:
    others = [f"{name:.40}" for name in table.columns if name not in columns.values()]
    return [f"{table.source}: did not read {', '.join(others[:20])}."] if others else []


def _name(cell: str) -> str:
    name = " ".join(_CONTROLS.sub("", cell).split())
    if not name:
        raise ValueError("is empty. Give every row a name there.")
    if len(name) > MAX_NAME:
        raise ValueError(f"is over {MAX_NAME} characters. Shorten it.")
    return name


def _optional_name(cell: str) -> str | None:
    return None if is_missing(cell) else _name(cell)


def _allocation(cell: str) -> str | None:
    name = _optional_name(cell)
    return name and name.replace(" × ", "x").replace("×", "x").replace(" x ", "x")


def _skills(cell: str) -> tuple[str, ...]:
    names = (_optional_name(cell) or "").replace(",", "+").replace(";", "+").split("+")
    return tuple(sorted({name.strip() for name in names} - {""}))


def _direction(cell: str) -> str:
    if fold(cell) not in _DIRECTIONS:
        raise ValueError("is no direction. Write max if higher is better, and min if lower is.")
    return _DIRECTIONS[fold(cell)]


def _verdict(cell: str) -> str | None:
    if not is_missing(cell) and fold(cell) not in _VERDICTS:
        raise ValueError("is no verdict. Write clean, flagged or incomplete.")
    return _VERDICTS.get(fold(cell))


def _number(cell: str) -> float | None:
    if is_missing(cell):
        return None
    if cell.endswith("%"):
        digits = cell.removesuffix("%").strip()
        plain = read_number(digits.replace(",", "."), "point")
        value = float(Decimal(plain) / 100) if plain and math.isfinite(float(plain)) else math.nan
    else:
        value = float(cell) if PLAIN.fullmatch(cell) else math.nan
    if not math.isfinite(value):
        raise ValueError("is not a finite number. Correct it, or leave it empty if there is none.")
    return value


def _baseline(cell: str) -> float:
    if is_missing(cell):
        raise ValueError("holds no number. Give the figure that the score is held against.")
    try:
        return _number(cell) or 0.0
    except ValueError:
        raise ValueError("is not a finite number. Correct it.") from None


def _amount(cell: str) -> float | None:
    value = _number(cell)
    if value is not None and not 0 <= value < 1e15:
        raise ValueError("is below zero or too large. Correct it, or leave it empty.")
    return value


def _whole(cell: str) -> int | None:
    value = _amount(cell)
    if value is not None and not value.is_integer():
        raise ValueError("is not a whole number. Correct it, or leave it empty.")
    return None if value is None else int(value)


def _seconds(cell: str) -> float | None:
    try:
        return _amount(str(parse_duration(cell)))
    except ValueError:
        return _amount(cell)


_READERS: dict[str, Callable[[str], Any]] = {
    "task": _name,
    "agent": _name,
    "direction": _direction,
    "baseline": _baseline,
    "score": _number,
    "verdict": _verdict,
    "model": _optional_name,
    "domain": _optional_name,
    "allocation": _allocation,
    "skills": _skills,
    "seed": _whole,
    "claimed": _number,
    "seconds": _seconds,
    "tokens": _whole,
    "cost": _amount,
}
