"""The ways in which code picks rows, where no name says which split they are.

A cut is a file, a key, a comparison, a subscript or, failing those, a variable's name. A survey of
the given code marks rows with their cuts, to see which are fitted to and which are scored. Later
traces know the split of each such cut.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from audit.flow import roles
from audit.flow.values import ROLES, ROWS, UNKNOWN, Value

if TYPE_CHECKING:
    from audit.flow.machine import Machine


def of_file(path: str) -> str:
    return f"file {path}"


def rows(machine: Machine, value: Value, cut: str) -> Value:
    """The value, which is what `cut` picked: rows, or else the positions of rows."""
    splits = machine.world.splits
    if machine.in_model or value.const is not UNKNOWN or value.text:
        return value
    if value.has(*ROLES) and value.details(*ROWS).isdisjoint(roles.OPEN_SPLITS):
        return value
    if splits is None:
        value = value.marked("cut", machine.site, cut)
        machine.record("cut", value)
        return value
    if cut not in splits:
        return value
    if value.has(*ROWS) and not value.has("mask"):
        return roles.narrow(value.without("sieved"), splits[cut])
    return value.only("filtered").marked("index", machine.site, splits[cut])


def mask(machine: Machine, value: Value, cut: str) -> Value:
    """The value, which is true for the rows that `cut` picks."""
    splits = machine.world.splits
    if splits is None:
        return value.marked("cut", machine.site, cut)
    return Value({("index", splits[cut]): machine.site}) if cut in splits else value
