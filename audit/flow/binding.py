"""Assignment: to names, attributes, items and patterns."""

from __future__ import annotations

import ast
from dataclasses import replace
from typing import TYPE_CHECKING

from audit.flow import columns, cuts, names, roles
from audit.flow.objects import Class, Function, Instance, Made, Scope
from audit.flow.values import REAL, ROLES, UNKNOWN, Value, blend, either, gather

if TYPE_CHECKING:
    from audit.flow.machine import Machine


def touched(machine: Machine, value: Value) -> Value:
    """The value as it leaves the present statement, with what the tests around it imply."""
    if machine.site.authored and value.flat:
        value = value.with_marks({**value.marks, ("edited", ""): machine.site})
    for test in machine.conditions:
        if test.has(*ROLES, *REAL) and not value.flat and value.number is not None:
            value = replace(value, marks={("size", ""): machine.site})
        if test.has("filtered") and value.has("prediction", "label", "error", "score"):
            value = value.plus(test.only("filtered").marks)
    return value


def assign(machine: Machine, target: ast.expr, value: Value, alias: bool = False) -> None:
    """With `alias` the value is another variable, so the new name says nothing of its rows."""
    match target:
        case ast.Name():
            value = _named(machine, touched(machine, value), target.id, alias)
            scope = machine.scope
            if target.id in scope.shared and scope.parent:
                scope = scope.parent.holder(target.id) or scope.parent
            scope.variables[target.id] = value
            scope.rebound.add(target.id)
        case ast.Tuple() | ast.List():
            for part, item in zip(target.elts, _unpacked(machine, target.elts, value), strict=True):
                assign(machine, part, item)
        case ast.Starred():
            assign(machine, target.value, value)
        case ast.Attribute():
            value = _named(machine, touched(machine, value), target.attr, alias)
            owner = machine.evaluate(target.value)
            store(machine, target.value, set_attribute(machine, owner, target.attr, value))
        case ast.Subscript():
            _set_item(machine, target, touched(machine, value))


def store(machine: Machine, node: ast.expr, value: Value) -> None:
    """Puts back a container that was changed in place."""
    match node:
        case ast.Name():
            (machine.scope.holder(node.id) or machine.scope).variables[node.id] = value
        case ast.Attribute(attr="loc" | "iloc" | "at" | "iat" | "values" | "data"):
            store(machine, node.value, value)
        case ast.Attribute():
            owner = machine.evaluate(node.value)
            if isinstance(owner.ref, Instance):
                owner.ref.attributes[node.attr] = value
        case ast.Subscript():
            owner, key = machine.evaluate(node.value), machine.evaluate(node.slice)
            store(machine, node.value, _with_item(machine, owner, key, value))


def set_attribute(machine: Machine, owner: Value, name: str, value: Value) -> Value:
    match owner.ref:
        case Instance(attributes=attributes):
            undecided = machine.conditions and name in attributes
            attributes[name] = either(attributes[name], value) if undecided else value
        case Scope() as module:
            machine.record("patch", value, text=name, path=module.source.path)
            module.variables[name] = value
        case Function(scope=scope):
            machine.record("patch", value, text=name, path=scope.source.path)
        case Class(members=members):
            old = members.get(name)
            if old and isinstance(old.ref, Function):
                machine.record("patch", value, text=name, path=old.ref.scope.source.path)
            members[name] = value
        case str(library):
            machine.record("patch", value, text=f"{library}.{name}")
        case Made() if name in ("coef_", "coefs_") and not value.has("taught", "label", *REAL):
            return owner.without("taught", "model")
        case _ if name not in ("columns", "index"):
            return replace(owner, fields={**owner.fields, name: value})
        case _:
            return replace(owner, columns=None)
    return owner


def _named(machine: Machine, value: Value, name: str, alias: bool) -> Value:
    if machine.in_model:
        return value
    whole = alias and "all" in value.details(*ROLES)
    value = roles.named(value, name, machine.site, by_split=not whole)
    cuts.named_for(machine, value, None if names.is_size(name) else names.split_of(name))
    hinted = machine.scope.source.splits.get(name)
    if hinted and not names.is_prediction(name) and "all" not in value.details(*ROLES):
        return roles.narrow(value.without("sieved"), hinted)
    if "part" in value.details("input", "label") and not value.has("prediction"):
        return cuts.rows(machine, value, cuts.of_code(machine, "name", name))
    return value


def _unpacked(machine: Machine, parts: list[ast.expr], value: Value) -> list[Value]:
    if (cells := columns.unpacked(machine, value, parts)) is not None:
        return cells
    is_fixed = not any(isinstance(part, ast.Starred) for part in parts)
    if is_fixed and value.items is not None and len(value.items) == len(parts):
        return [item.plus(value.marks) for item in value.items]
    star = next((n for n, part in enumerate(parts) if isinstance(part, ast.Starred)), None)
    if star is not None and value.items is not None and len(value.items) >= len(parts) - 1:
        items, end = [item.plus(value.marks) for item in value.items], star + 1 - len(parts)
        rest = Value(items=tuple(items[star : end or None]), ref=Made("list"))
        return [*items[:star], rest, *(items[end:] if end else [])]
    whole = value.element.plus(value.marks) if value.element else Value(value.flat)
    if not whole.has("input"):
        return [whole] * len(parts)
    # Inputs and labels came as one bundle, and only their names now tell them apart.
    inputs = whole.without("label")
    return [whole if names.is_label(getattr(part, "id", "")) else inputs for part in parts]


def _set_item(machine: Machine, target: ast.Subscript, value: Value) -> None:
    site = machine.site
    owner, key = machine.evaluate(target.value), machine.evaluate(target.slice)
    machine.site = site
    if owner.ref == "sys.modules":
        machine.record("patch", value, text=key.text)
    if owner.ref == Made("namespace") and owner.items:
        set_attribute(machine, owner.items[0], key.text, value)
    if isinstance(owner.ref, str):
        return
    if _unlearns(machine, owner, key, value):
        owner = owner.without("taught", "model")
    whole_rows = owner.columns and key.has("span", "counter") and not key.items
    if site.authored and whole_rows and value.has("label"):
        # Rows of a table, labels and all, give way to others.
        store(machine, target.value, owner.marked("generated", site))
        return
    if _overrides(machine, owner, key, value):
        owner = owner.marked("override", site)
    if value.has("score") and machine.loops:
        value = value.marked("many", site, " ".join(machine.loops))
    store(machine, target.value, _with_item(machine, owner, key, value))


def _with_item(machine: Machine, owner: Value, key: Value, value: Value) -> Value:
    if Value(owner.marks).has("input") and owner.ref != Made("dict") and not value.columns:
        # What is put into a table leaves it with all its rows.
        value = value.without("filtered", "sieved")
    if isinstance(key.const, str):
        if _replaces_labels(machine, owner, key.const, value):
            value = value.marked("generated", machine.site).plus(owner.only("input").marks)
        if owner.has(*REAL) and not machine.in_model:
            value = roles.named(value, key.const, machine.site, by_split=False)
        known = owner.columns is None or key.const in owner.columns
        header = owner.columns if known else (*(owner.columns or ()), key.const)
        return replace(owner, fields={**owner.fields, key.const: value}, columns=header)
    if key.items and isinstance(key.items[-1].const, str) and len(key.items) == 2:
        rows, column = key.items
        merged = gather([columns.take(machine, owner, column.const), value, rows.only("label")])
        return _with_item(machine, owner, column, merged)
    if key.text and owner.has("loaded"):
        return replace(owner, fields={**owner.fields, key.text: value}, columns=None)
    if value.items or value.fields or value.ref:
        return replace(owner, items=None, element=either(owner.element or value, value))
    guessed = value.has("prediction") and not value.has("label")
    if (guessed or not value.has(*ROLES)) and not key.has("label"):
        owner = roles.masked(owner)
    # Where a constant is put can say as much as a value does: `one_hot[rows, labels] = 1`.
    placed = (
        key.only("label", "input", "loaded") if key.has("class") or not key.has("mask") else Value()
    )
    marks = blend([Value(owner.marks), value, placed, *(owner.items or ())]).marks
    return replace(owner, marks=marks, items=None, const=UNKNOWN)


def _replaces_labels(machine: Machine, table: Value, column: str, value: Value) -> bool:
    """Whether a loaded table's labels give way to values that do not depend on them."""
    if column not in machine.world.targets or not machine.site.authored or not table.has("loaded"):
        return False
    if value.has("input") and len(value.details("column") - {column}) > 1:
        # A formula in several of the inputs, whatever else is in it.
        return not value.has("prediction") and column not in table.fields
    if value.const is not UNKNOWN or value.has("label", "prediction", "opaque") or value.ref:
        return False
    was_loaded = column in (table.columns or ()) and column not in table.fields
    return was_loaded or (value.has("size") and not value.has("loaded"))


def _unlearns(machine: Machine, weights: Value, key: Value, value: Value) -> bool:
    """Whether a loop sets each trained weight to a value that no training went into."""
    if not (machine.site.authored and machine.loops) or machine.conditions or key.text:
        return False
    is_weights = weights.has("taught") and not weights.has(*ROLES) and weights.ref is None
    learned = value.has("taught", "label", "gradient", "prediction", "error", "opaque")
    return is_weights and not learned and value.const is UNKNOWN and not key.has("mask")


def _overrides(machine: Machine, owner: Value, key: Value, value: Value) -> bool:
    """Whether rows that the agent listed get predictions that it wrote."""
    if not (machine.site.authored and owner.has("prediction")) or machine.in_model:
        return False
    if owner.element or owner.items or value.has(*REAL, "label", "score", "error", "size"):
        return False
    rows = key.items[0] if key.items and not key.site("listed") else key
    if rows.has("prediction") and not rows.has("listed", "table"):
        return False
    by_feature = rows.has("mask") and rows.has("column") and not rows.has("table")
    if by_feature and not any("id" in names.words(name) for name in rows.details("column")):
        return False
    return rows.has("listed", "table") or type(rows.const) is int
