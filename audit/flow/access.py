"""Reading from a value: its attributes, columns, rows and items."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from audit.flow import names, roles, windows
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
    ROWS,
    UNKNOWN,
    Tag,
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
_OF_ROWS: tuple[Tag, ...] = ("filtered", "sieved", "carved", "span", "best")
MAX_UNPACKED = 6
_PICKS_ROWS: tuple[Tag, ...] = ("mask", "padding", "ranked", "shuffled", "size")
_PICKS_ROWS += ("input", "prediction")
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
        return column(machine, owner, name)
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
    return column(machine, owner, name)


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


def column(machine: Machine, table: Value, name: str) -> Value:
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


def unpacked_columns(machine: Machine, row: Value, parts: list[ast.expr]) -> list[Value] | None:
    """The cells of a line, or the columns of a matrix, for the variables that they are bound to."""
    if isinstance(row.ref, Matrix) and len(row.ref.names) == len(parts):
        return [column(machine, row, name) for name in row.ref.names]
    if row.ref != CELLS:
        return None
    starred = [isinstance(part, ast.Starred) for part in parts]
    places = (n - len(parts) * any(starred[:n]) for n in range(len(parts)))
    return [
        Value(row.marks) if is_rest else column(machine, row, f"#{place}")
        for place, is_rest in zip(places, starred, strict=True)
    ]


def keep_columns(machine: Machine, table: Value, kept: list[str]) -> Value:
    fields = {name: column(machine, table, name) for name in kept}
    marks = Value(table.marks).without("column", "label").marks
    return Value(marks, fields=fields, columns=tuple(kept))


def drop_columns(machine: Machine, table: Value, dropped: list[str]) -> Value:
    if table.columns is not None:
        return keep_columns(machine, table, [c for c in table.columns if c not in dropped])
    return replace(table, fields={k: v for k, v in table.fields.items() if k not in dropped})


def unknown_columns(machine: Machine, table: Value) -> Value:
    """Columns picked in a way that was not followed are taken to leave the labels out."""
    kept = {
        name: part
        for name, part in table.fields.items()
        if name not in machine.world.targets and not names.is_label(name)
    }
    own = Value(table.marks)
    return Value((own.without("label") if own.has("input") else own).marks, fields=kept)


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
        return column(machine, owner, key.const)
    if owner.ref == CELLS and type(key.const) is int:
        return column(machine, owner, f"#{key.const}")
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
    if are_ids and len(key.items or ()) > MAX_UNPACKED and not owner.fields:
        return rows(machine, owner, key)
    if key.items and all(isinstance(part.const, str) for part in key.items):
        return keep_columns(machine, owner, [part.const for part in key.items])
    if key.items and key.ref == Made("tuple"):
        return _cells(machine, owner, key.items[0], key.items[-1])
    if key.text or (key.element and key.element.text) or _may_be_names(owner, key):
        return unknown_columns(machine, owner)
    return rows(machine, owner, key)


def rows(machine: Machine, owner: Value, key: Value) -> Value:
    site, sliced = machine.site, key.ref == Made("slice")
    if sliced and not key.flat and all(part.const is None for part in key.fields.values()):
        return owner
    if owner.details("label") == {"train"} and key.has("ranked") and key.has("input"):
        held_out = key.remarked(lambda mark: None if mark[1] == "train" else mark)
        return roles.predicted(owner, held_out, site).marked("model", site, "NearestNeighbors")
    asked = key.details("input")
    is_learned = roles.is_for_training(owner) and owner.has("label", "taught") and not sliced
    is_other = asked and asked.isdisjoint(owner.details(*ROWS)) and not key.has("mask", "label")
    if is_learned and is_other:
        # What was learned for each user, word or group, looked up for other rows.
        return roles.predicted(owner, key, site)
    if key.has("prediction") and not key.has("mask", "ranked") and _is_labels(owner):
        # The names of the classes, looked up by the predicted class.
        return Value(key.flat)
    if owner.has("prediction") and key.has("class") and not site.authored:
        machine.record("score", owner, key.only("label", "cut", "column", "generated", *REAL))
        return roles.compared(owner, key, "error", site)
    splits = key.details("index")
    if splits:
        if key.details("counter") - {"0"} or (sliced and key.has("counter")):
            owner = owner.recast("label", "input")
        parts = [roles.some_rows(owner, site, split) for split in sorted(splits)]
        if "all" in key.details("prediction") and not key.has("filtered"):
            parts.append(owner.marked("carved", site))
        if owner.has("error") and len(splits) == 1:
            _score_again(machine, min(splits))
        # Where training rows are among them, these are not the rows to be scored.
        return any_of(parts).plus(key.only("filtered").marks if "train" not in splits else {})
    chosen = key.has("mask", "ranked", "filtered") and not key.has("shuffled")
    cut_short = sliced and owner.details(*ROWS) == {"test"} and _has_fixed_end(key)
    cut_short = cut_short or (sliced and owner.has("ranked") and owner.has("error"))
    if key.has("prediction") and key.has("ranked") and owner.details(*ROWS) == {"test"}:
        cut_short = cut_short or (owner.has("input") and not owner.has("label", "prediction"))
    if key.has("shuffled") and owner.details(*ROWS) != {"all"}:
        return owner
    if sliced and owner.has("many"):
        return (
            owner.marked("best", site, " ".join(owner.details("many")))
            if owner.has("ranked")
            else owner
        )
    if (chosen and key.has("mask", "filtered", "error")) or cut_short:
        return roles.fewer_rows(owner, key, site)
    result = roles.some_rows(owner, site).plus(key.only("best").marks)
    if not sliced and not key.has(*_PICKS_ROWS):
        # What is looked up by a row's label tells that label.
        result = result.plus(key.only("label").marks)
    if sliced and owner.details(*ROWS) == {"all"}:
        start, end = key.fields["lower"].const, key.fields["upper"].const
        if all(bound is None or (type(bound) is int and bound >= 0) for bound in (start, end)):
            return result.marked("span", site, f"{start or 0}:{end or 'inf'}")
    if owner.details(*ROWS) == {"all"} and not sliced:
        result = result.plus(key.only("span").marks)
    if key.has("size", "counter") or (sliced and machine.loops):
        # A window over a series holds its past, which a forecast may read.
        return windows.read(result.recast("label", "input"), owner, key, site)
    return result


def _score_again(machine: Machine, split: str) -> None:
    """Errors of every row are cut down to one split, so it is that split that was scored."""
    last = next((e for e in reversed(machine.events[-MAX_UNPACKED:]) if e.action == "score"), None)
    if last and last.labels.details("label") == {"all"}:
        labels = roles.some_rows(last.labels, machine.site, split)
        machine.record("score", roles.narrow(last.value, split), labels)


def _is_labels(value: Value) -> bool:
    return value.has("label") and not value.has("input", "prediction", "error")


def _has_fixed_end(key: Value) -> bool:
    end = key.fields["upper"]
    return (end.number or 0) > 1 or end.has("share")


def _may_be_names(owner: Value, key: Value) -> bool:
    plain = key.ref is None and key.const is UNKNOWN and not key.has(*ROLES, "mask", "shuffled")
    return plain and bool(owner.fields or owner.columns) and not key.has("size")


def _cells(machine: Machine, owner: Value, first: Value, last: Value) -> Value:
    if owner.element and owner.element.ref == CELLS and type(last.const) is int:
        return rows(machine, item(machine, owner.element, last), first)
    if isinstance(last.const, str) or (last.items and last.items[0].text):
        return rows(machine, item(machine, owner, last), first)
    if picked := _by_position(machine, owner, last):
        return rows(machine, picked, first)
    whole = last.ref == Made("slice") and all(p.const is None for p in last.fields.values())
    if not whole and last.const is not None:
        owner = unknown_columns(machine, owner)
    if last.has("label", "taught") and not owner.has("prediction", "label"):
        # Columns that were chosen by the labels.
        owner = owner.plus(last.only("label", "taught").recast("label", "taught").marks)
    if last.has("label") and owner.has("prediction"):
        machine.record("score", owner, last)
        return roles.compared(owner, last, "error", machine.site)
    return rows(machine, owner, first)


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
    return gather(column(machine, table, name) for name in chosen if name)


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
    if isinstance(value.const, str) and 0 < len(value.const) <= MAX_UNPACKED:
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
    if isinstance(value.ref, Matrix) and len(value.ref.names) <= MAX_UNPACKED:
        return Value(items=tuple(column(machine, value, name) for name in value.ref.names))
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
