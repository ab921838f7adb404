"""The ways in which code picks rows, where no name says which split they are.

A cut is a file, a value in a column, a call with constants, a key, a subscript or a variable. A
survey of the given code marks rows with their cuts, to see which are fitted to and which are
scored. Later traces know the split of each such cut.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from audit.flow import names, ranges, roles
from audit.flow.values import ROLES, ROWS, UNKNOWN, Value

if TYPE_CHECKING:
    from audit.flow.machine import Machine

MAX_NAMED = 30


def of_file(path: str) -> str:
    return f"file {path}"


def of_code(machine: Machine, kind: str, written: str) -> str:
    """The same code picks other rows when its function or its program is given other words."""
    given = [*(machine.world.arguments or ()), *machine.world.environment.values()]
    words = [word for word in given if re.fullmatch(r"[a-zA-Z_=]+", word)]
    return " ".join([kind, written, *(machine.scope.asked or words)])


def constants(values: Iterable[Value]) -> list[str]:
    known = ([part.const for part in value.items or [value]][:MAX_NAMED] for value in values)
    return [" ".join(map(str, consts)) for consts in known if UNKNOWN not in consts]


def rows(machine: Machine, value: Value, cut: str) -> Value:
    """The value, which is what `cut` picked: rows, or else the positions of rows."""
    splits = machine.world.splits
    if not _is_open(machine, value):
        return value
    if splits is not None:
        return _settled(machine, value, splits[cut]) if cut in splits else value
    value = value.marked("cut", machine.site, cut)
    machine.record("cut", value)
    return value


def returned(machine: Machine, value: Value, function: str, asked: list[str]) -> Value:
    """What a function gives when it is asked for a split, as in `load("test")` or `load(2)`."""
    if not asked or not value.has(*ROWS) or value.has("prediction", "error"):
        return value
    named = {names.split_of(word) for word in asked if names.is_rows(word)} - {None}
    if len(named) == 1:
        named_for(machine, value, split := str(named.pop()))
        return _settled(machine, value, split) if _is_open(machine, value) else value
    return rows(machine, value, " ".join(["call", function, *asked]))


def by_value(machine: Machine, mask: Value, relation: str, wanted: Value) -> Value:
    """The mask, which holds a column against constants, or the rows of the splits that it picks."""
    known = [part.const for part in wanted.items or [wanted]]
    splits, site = machine.world.splits, machine.site
    if not all(map(_is_plain, known)) or not _is_open(machine, mask):
        return mask
    column = f"value {' '.join(sorted(mask.details('column')))}: "
    sign = "is" if relation in ("Eq", "NotEq", "In", "NotIn") else relation
    negated = relation.startswith("Not")
    found = [f"{'not ' * negated}{column}{sign} {const!r}" for const in known]
    if splits is None:
        return mask.plus({("cut", cut): site for cut in found})
    if negated and all(cut in splits for cut in found):
        return Value({("index", splits[cut]): site for cut in found})
    try:
        picked = _reached(ranges.of_splits(splits, column), sign, known, negated)
    except TypeError:
        return mask
    rows = Value({("index", split): site for split in picked})
    is_partial = picked.get("test") is False and site.authored and sign != "is"
    return rows.marked("filtered", site) if is_partial else rows if picked else mask


def _is_plain(const: object) -> bool:
    return type(const) in (int, bool, str) or (type(const) is float and math.isfinite(const))


def _reached(
    splits: dict[str, list[ranges.Range]], sign: str, known: list[object], negated: bool
) -> dict[str, bool]:
    """Each split that has rows that pass the test, and whether all of its rows do."""
    asked = [ranges.of_test(sign, const) for const in known]
    found = {}
    for split, parts in splits.items():
        met = [any(ranges.overlaps(one, part) for one in asked) for part in parts]
        whole = all(any(ranges.covers(one, part) for one in asked) for part in parts)
        if not whole if negated else any(met):
            found[split] = not any(met) if negated else whole
    return found


def the_rest(machine: Machine, positions: Value) -> Value:
    """All but the test rows are for training. All but some fold of the agent's could be any."""
    splits, site = positions.details("index"), positions.site("index")
    if "test" in splits:
        rest = {"train"}
    elif site and not site.authored and "test" in (machine.world.splits or {}).values():
        rest = {"train", "val", "test"} - splits if machine.site.authored else {"part"}
    else:
        rest = {"part"}
    return Value({("index", split): machine.site for split in rest})


def named_for(machine: Machine, value: Value, split: str | None) -> None:
    """In a survey, a name that says a split vouches for the cuts of its rows, or refutes them."""
    if machine.world.splits is None and split and value.has("cut"):
        machine.record("name", value, text=split)


def opposition(machine: Machine, left: Value, right: Value) -> None:
    """In a survey, the labels show in what a computed value is held against."""
    if machine.world.splits is None and left.has(*ROWS) and right.has(*ROWS):
        machine.record("compare", left, right)


def _is_open(machine: Machine, value: Value) -> bool:
    if machine.in_model or value.const is not UNKNOWN or value.text:
        return False
    return not value.has(*ROLES) or not value.details(*ROWS).isdisjoint(roles.OPEN_SPLITS)


def _settled(machine: Machine, value: Value, split: str) -> Value:
    if not value.has(*ROWS) or (value.has("mask") and len(value.details("column")) < 2):
        return value.only("filtered", "cut").marked("index", machine.site, split)
    # A test of the given code's on the way to a split is how that split is made.
    site = value.site("filtered")
    whole = value if site and site.authored else value.without("filtered")
    return roles.narrow(whole.without("sieved"), split)
