"""Taking columns from a table."""

from __future__ import annotations

import ast
from dataclasses import replace
from typing import TYPE_CHECKING

from audit.flow import names, roles
from audit.flow.objects import CELLS, Made, Matrix
from audit.flow.values import REAL, ROLES, UNKNOWN, Tag, Value, gather

if TYPE_CHECKING:
    from audit.flow.machine import Machine

MAX_UNPACKED = 6
_OF_ROWS: tuple[Tag, ...] = ("filtered", "sieved", "carved", "span", "best", "stored")


def take(machine: Machine, table: Value, name: str) -> Value:
    site = machine.site
    if name in table.fields:
        value = table.fields[name].plus(Value(table.marks).only(*_OF_ROWS).marks)
        if names.is_split(name) and _may_be_positions(value):
            return value.marked("index", site, str(names.split_of(name)))
    else:
        value = Value(table.marks, element=table.element).without("column")
        if not value.has(*ROLES, *REAL, "generated"):
            return gather([value, machine.opaque()])
        if value.has("input"):
            value = value.without("label")
        if names.split_of(name) and names.is_data(name):
            value = roles.some_rows(value, site)
        value = roles.named(value, name, site)
    if name in machine.world.targets and value.has("generated") and not value.has(*ROLES):
        value = value.marked("label", site, "part")
    elif name in machine.world.targets and not value.has("prediction"):
        value = value.recast("input", "label")
    elif name in machine.world.targets and value.has("random") and not value.has("member"):
        # A fitted curve with noise on it is no model's answer: it stands in for the labels.
        value = value.recast("prediction", "label")
    if not value.has("loaded"):
        return value
    if not machine.world.targets:
        machine.record("take", value, text=name)
    return value.marked("column", site, name)


def _may_be_positions(value: Value) -> bool:
    is_short = bool(value.items) and len(value.items or ()) <= MAX_UNPACKED
    is_other = value.text or value.fields or value.const is not UNKNOWN or is_short
    return not is_other and not value.has(*ROLES, "model") and value.ref in (None, Made("list"))


def unpacked(machine: Machine, row: Value, parts: list[ast.expr]) -> list[Value] | None:
    """The cells of a line, or the columns of a matrix, for the variables that they are bound to."""
    if isinstance(row.ref, Matrix) and len(row.ref.names) == len(parts):
        return [take(machine, row, name) for name in row.ref.names]
    if row.ref != CELLS:
        return None
    starred = [isinstance(part, ast.Starred) for part in parts]
    places = (n - len(parts) * any(starred[:n]) for n in range(len(parts)))
    return [
        Value(row.marks) if is_rest else take(machine, row, f"#{place}")
        for place, is_rest in zip(places, starred, strict=True)
    ]


def keep(machine: Machine, table: Value, kept: list[str]) -> Value:
    fields = {name: take(machine, table, name) for name in kept}
    marks = Value(table.marks).without("column", "label").marks
    return Value(marks, fields=fields, columns=tuple(kept))


def drop(machine: Machine, table: Value, dropped: list[str]) -> Value:
    if table.columns is not None:
        return keep(machine, table, [c for c in table.columns if c not in dropped])
    return replace(table, fields={k: v for k, v in table.fields.items() if k not in dropped})


def unknown(machine: Machine, table: Value) -> Value:
    """Columns picked in a way that was not followed are taken to leave the labels out."""
    kept = {
        name: part
        for name, part in table.fields.items()
        if name not in machine.world.targets and not names.is_label(name)
    }
    own = Value(table.marks)
    is_table = own.has("input") and not own.has("stored")
    return Value((own.without("label") if is_table else own).marks, fields=kept)
