"""Reading from a value: its attributes and its items."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from audit.flow import columns, names, roles, rows
from audit.flow.objects import (
    CELLS,
    Class,
    Function,
    Instance,
    Made,
    Matrix,
    Method,
    Package,
    Scope,
)
from audit.flow.values import (
    GAP,
    NOTHING,
    REAL,
    ROLES,
    UNKNOWN,
    Value,
    any_of,
    blend,
    constant,
    gather,
)

if TYPE_CHECKING:
    from audit.flow.machine import Machine

_VIEWS = {"loc", "iloc", "at", "iat", "values", "T", "data", "str", "dt", "dataset", "cat", "real"}
_VIEWS |= {"imag"}
_SIZES = {"shape", "size", "ndim", "dtype", "device", "dtypes"}


def attribute(machine: Machine, owner: Value, name: str) -> Value:
    if name in ("__dict__", "__globals__"):
        return namespace(owner)
    match owner.ref:
        case "sys" if name == "argv" and machine.world.arguments is not None:
            return Value(items=tuple(map(constant, ["", *machine.world.arguments])))
        case str(library):
            return Value(ref=f"{library}.{name}")
        case Scope(variables=variables, source=source):
            inside = f"{posixpath.dirname(source.path)}/{name}"
            return variables.get(name) or machine.module_at(inside) or machine.opaque()
        case Package(folder=folder):
            inside = posixpath.normpath(f"{folder}/{name}")
            return machine.module_at(inside) or Value(ref=inside.replace("/", "."))
        case Class() as made:
            return bound(machine, made.find(name), owner) or machine.opaque()
        case Instance(attributes=attributes, of=made):
            found = attributes.get(name) or bound(machine, made.find(name), owner)
            if found:
                return found.plus(owner.only("taught").marks)
            return gather([owner, machine.opaque()])
    if name in owner.fields:
        return columns.take(machine, owner, name)
    if name == "dtype" and owner.columns:
        return Value(fields={"names": Value(items=items_of(owner))})
    if name == "fieldnames" and owner.element:
        return attribute(machine, owner.element, "columns")
    if name in ("name", "stem") and owner.text and GAP not in owner.text:
        file = posixpath.basename(owner.text)
        return constant(file if name == "name" else posixpath.splitext(file)[0])
    if name in _SIZES:
        return Value({("size", ""): machine.site})
    if name == "index":
        kept = owner.recast("label", "input").only("input", "filtered", "cut", *REAL)
        splits = kept.details("input")
        if splits and splits.isdisjoint(roles.OPEN_SPLITS) and not machine.site.authored:
            return kept.recast("input", "index")
        return kept
    if name == "T" and owner.element and owner.element.ref == CELLS:
        return owner.element
    if name == "columns":
        known = owner.columns is not None
        return Value(items=tuple(map(constant, owner.columns or ()))) if known else machine.opaque()
    if name == "parent" and owner.text:
        return constant(posixpath.dirname(owner.text) or ".")
    if name in _VIEWS:
        return replace(owner, ref=Made("positions")) if name == "iloc" else owner
    return columns.take(machine, owner, name)


def namespace(owner: Value) -> Value:
    """The variables of a module, or of a function's module, as a dictionary."""
    if isinstance(owner.ref, Function):
        owner = Value(ref=owner.ref.scope)
    is_module = isinstance(owner.ref, Scope | str)
    return Value(items=(owner,), ref=Made("namespace")) if is_module else Value(owner.flat)


def bound(machine: Machine, member: Value | None, receiver: Value) -> Value | None:
    if member is None or not isinstance(function := member.ref, Function):
        return member
    on_class = isinstance(receiver.ref, Class) and not function.decorated("classmethod")
    if on_class or function.decorated("staticmethod"):
        return member
    method = Value(ref=Method(function, receiver))
    return machine.call(method) if function.decorated("property") else method


def item(machine: Machine, owner: Value, key: Value) -> Value:
    if owner.ref == "os.environ":
        return environment(machine, key.text, machine.opaque())
    if owner.ref == "sys.modules" and key.text:
        return machine.module(key.text)
    if owner.ref in ("numpy.r_", "numpy.c_"):
        return Value(key.flat) if owner.ref == "numpy.r_" else blend(list(key.items or [key]))
    if isinstance(owner.ref, Instance) and not owner.items:
        return _from_dataset(machine, owner, key)
    if isinstance(key.const, str) and not isinstance(owner.ref, str):
        return columns.take(machine, owner, key.const)
    if owner.ref == CELLS and type(key.const) is int:
        return columns.take(machine, owner, f"#{key.const}")
    if owner.ref == CELLS and key.ref == Made("slice"):
        return owner if key.fields["lower"].const is None else Value(owner.marks)
    if key.const in (0, -1) and owner.has("sorted") and owner.has("many"):
        varied = " ".join(owner.details("many"))
        return element(machine, owner).marked("best", machine.site, varied).without("many")
    if (exact := _exact_item(owner, key)) is not None:
        return exact
    if owner.ref == Made("positions"):
        if key.ref == Made("tuple") and key.items and owner.columns:
            picked = _exact_item(Value(items=items_of(owner)), key.items[-1])
            key = replace(key, items=(key.items[0], picked or key.items[-1]))
        owner = replace(owner, ref=None)
    if not owner.has(*ROLES, *REAL) or (owner.fields and not Value(owner.marks).has(*ROLES)):
        return _looked_up(machine, owner, key)
    is_one = key.ref not in (Made("slice"), Made("tuple")) and not key.has(*ROLES)
    if (owner.items or owner.element) and is_one:
        return element(machine, owner).plus(key.only("best").marks)
    are_ids = owner.columns and key.items and key.items[0].text not in owner.columns
    if are_ids and len(key.items or ()) > columns.MAX_UNPACKED and not owner.fields:
        return rows.take(machine, owner, key)
    if key.items and all(isinstance(part.const, str) for part in key.items):
        return columns.keep(machine, owner, [part.const for part in key.items])
    if key.items and key.ref == Made("tuple"):
        return _cells(machine, owner, key.items[0], key.items[-1])
    if key.text or (key.element and key.element.text) or _may_be_names(owner, key):
        return columns.unknown(machine, owner)
    return rows.take(machine, owner, key)


def _may_be_names(owner: Value, key: Value) -> bool:
    plain = key.ref is None and key.const is UNKNOWN and not key.has(*ROLES, "mask", "shuffled")
    return plain and bool(owner.fields or owner.columns) and not key.has("size")


def _cells(machine: Machine, owner: Value, first: Value, last: Value) -> Value:
    if owner.element and owner.element.ref == CELLS and type(last.const) is int:
        return rows.take(machine, item(machine, owner.element, last), first)
    if isinstance(last.const, str) or (last.items and last.items[0].text):
        return rows.take(machine, item(machine, owner, last), first)
    if picked := _by_position(machine, owner, last):
        return rows.take(machine, picked, first)
    whole = last.ref == Made("slice") and all(p.const is None for p in last.fields.values())
    if not whole and last.const is not None:
        owner = columns.unknown(machine, owner)
    is_choice = last.has("label", "taught") and last.ref != Made("slice")
    if is_choice and not owner.has("prediction", "label"):
        # Columns that were chosen by the labels.
        owner = owner.plus(last.only("label", "taught").recast("label", "taught").marks)
    if last.has("label") and owner.has("prediction"):
        machine.record("score", owner, last)
        return roles.compared(owner, last, "error", machine.site)
    return rows.take(machine, owner, first)


def _by_position(machine: Machine, table: Value, key: Value) -> Value | None:
    """The columns at these places, where the table's columns are known."""
    known = table.ref.names if isinstance(table.ref, Matrix) else table.columns
    if not known:
        return None
    header = Value(items=tuple(map(constant, known)))
    picks = [_exact_item(header, place) for place in key.items or [key]]
    chosen = [name.text for pick in picks if pick for name in pick.items or [pick]]
    if not all(picks) or len(chosen) == len(known):
        return None
    return gather(columns.take(machine, table, name) for name in chosen if name)


def _exact_item(owner: Value, key: Value) -> Value | None:
    index = key.const
    if key.ref == Made("slice"):
        bounds = [part.const for part in key.fields.values()]
        if not all(bound is None or type(bound) is int for bound in bounds) or bounds[2] == 0:
            return None
        index = slice(*bounds)
    elif type(index) is not int:
        return None
    if isinstance(owner.const, str):
        exists = isinstance(index, slice) or -len(owner.const) <= index < len(owner.const)
        return constant(owner.const[index]).plus(owner.marks) if exists else None
    if owner.items is None:
        return None
    if isinstance(index, slice):
        return replace(owner, items=owner.items[index])
    exists = -len(owner.items) <= index < len(owner.items)
    return owner.items[index].plus(owner.marks) if exists else None


def _looked_up(machine: Machine, owner: Value, key: Value) -> Value:
    """An item of a container that holds no rows of data, so the key matters as much as it does."""
    if key.ref == Made("slice"):
        return owner if owner.const is UNKNOWN else Value(owner.marks)
    found = any_of(owner.fields.values()).plus(owner.marks) if owner.fields else None
    found = found or element(machine, owner)
    if key.has("prediction", "label"):
        found = found.without("table", "listed")
    found = by_identifier(machine, found, key)
    return replace(found, const=UNKNOWN).plus(key.without("mask", "shuffled", "counter").flat)


def by_identifier(machine: Machine, found: Value, key: Value) -> Value:
    """A look-up of written-out values by a row's id gives answers for particular rows."""
    if found.has("listed", "table") and any("id" in names.words(c) for c in key.details("column")):
        return found.marked("override", machine.site)
    return found


def overrides(table: Value, key: Value, otherwise: Value) -> bool:
    """Whether a typed table answers for the rows that it lists, and a model for the others."""
    entries = table.fields.values()
    typed = table.has("listed", "table") or (
        len(entries) > 1 and all(entry.const is not UNKNOWN for entry in entries)
    )
    by_row = key.has("input") and not key.has("prediction")
    return typed and not table.has(*ROLES) and by_row and otherwise.has("prediction")


def environment(machine: Machine, name: str, default: Value) -> Value:
    if name in machine.world.environment:
        return constant(machine.world.environment[name])
    if machine.world.arguments is not None and not name.startswith("ASSAY_"):
        return default
    return default if names.is_trial(name) else replace(machine.opaque(), text=default.text)


def items_of(value: Value) -> tuple[Value, ...] | None:
    """What a loop over the value gives, where each item is known."""
    if value.columns is not None:
        return tuple(map(constant, value.columns))
    if isinstance(value.const, str) and 0 < len(value.const) <= columns.MAX_UNPACKED:
        return tuple(map(constant, value.const))
    if value.ref == Made("dict") and value.element is None:
        return tuple(constant(key).plus(value.marks) for key in value.fields)
    return value.items and tuple(part.plus(value.marks) for part in value.items)


def element(machine: Machine, value: Value) -> Value:
    """Any one item of the value."""
    if isinstance(value.ref, Instance):
        return _from_dataset(machine, value, NOTHING)
    if isinstance(value.ref, str):
        return machine.opaque()
    if isinstance(value.ref, Matrix) and len(value.ref.names) <= columns.MAX_UNPACKED:
        return Value(items=tuple(columns.take(machine, value, name) for name in value.ref.names))
    if value.element:
        return value.element.plus(value.marks)
    if value.items or value.ref == Made("dict"):
        return any_of(items_of(value) or [Value(value.flat)])
    return Value(value.marks, fields=value.fields)


def chained(machine: Machine, datasets: Iterable[Value]) -> Value:
    return Value(element=any_of(element(machine, dataset) for dataset in datasets))


def _from_dataset(machine: Machine, owner: Value, key: Value) -> Value:
    if getter := bound(machine, owner.ref.of.find("__getitem__"), owner):
        found = machine.call(getter, key)
    elif iterator := bound(machine, owner.ref.of.find("__iter__"), owner):
        found = element(machine, replace(machine.call(iterator), ref=None))
    else:
        return gather([owner, machine.opaque()])
    if found.items and len(found.items) == 2:
        inputs, labels = found.items
        if not labels.has(*ROLES):
            labels = labels.marked("input", machine.site, "part")
        found = replace(found, items=(inputs, labels.recast("input", "label")))
    found = found.plus(owner.only("filtered").marks)
    splits = owner.details(*ROLES) - set(roles.OPEN_SPLITS)
    return roles.narrow(found, splits.pop()) if len(splits) == 1 else found
