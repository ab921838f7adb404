"""Python's containers and iteration, and calls that hand their argument on unchanged."""

import re
from dataclasses import replace

from audit.flow import access, binding, columns
from audit.flow.library.call import Call
from audit.flow.objects import Class, Made
from audit.flow.values import (
    MAX_ITEMS,
    NOTHING,
    ROLES,
    UNKNOWN,
    Value,
    any_of,
    constant,
    either,
    gather,
)

_SAME = {"list", "tuple", "set", "frozenset", "iter", "reversed", "tqdm", "copy", "deepcopy"}
_SAME |= {"to", "cuda", "cpu", "detach", "clone", "eval", "train", "half", "double", "contiguous"}
_SAME |= {"astype", "reset_index", "DataLoader", "compile", "DataParallel", "state_dict", "tolist"}
_SAME |= {"float", "round", "item", "partial", "fillna", "sort_index", "ModuleList", "Namespace"}
_SIZES = {"len", "size", "numel", "dim", "nunique", "isinstance", "hasattr", "type", "callable"}
_SHAPES = {"view", "view_as", "type_as", "expand_as", "reshape", "resize", "broadcast_to", "repeat"}
_BLANKS = {"zeros", "ones", "empty", "eye", "zeros_like", "ones_like", "empty_like", "identity"}
_MAX_RANGE = 32


def handle(call: Call) -> Value | None:
    name, subject, machine = call.name, call.subject, call.machine
    if name in _SAME and call.operands and call.module not in ("xgboost", "lightgbm"):
        return _same(call)
    if name == "len" and subject.items and all(item.text for item in subject.items[1:]):
        return constant(len(subject.items))
    if name in _SHAPES and call.operands:
        return Value(subject.flat)
    if name == "namedtuple":
        listed = call.argument(1, "field_names")
        declared = [part.text for part in listed.items or ()] or re.findall(r"\w+", listed.text)
        return Value(ref=Class(subject.text, [Value(ref="NamedTuple")], {}, tuple(declared)))
    if name == "len" and machine.loops and subject.has("column") and subject.has("input"):
        return Value({("size", ""): call.site, ("length", ""): call.site})
    if name == "type" and type(subject.const) in (str, int, float):
        return Value(ref=type(subject.const).__name__)
    if name in _SIZES:
        return Value({("size", ""): call.site})
    if name in _BLANKS or (name == "matrix_power" and call.argument(1).const == 0):
        return NOTHING
    if name in ("full", "full_like"):
        return Value(call.argument(1, "fill_value").flat)
    if name in ("range", "arange", "trange"):
        return _range(call)
    if name == "super":
        return Value(ref=Made("super"))
    if name == "next":
        return access.element(machine, subject)
    if name == "int" and subject.number is not None and abs(subject.number) < 1e12:
        return constant(int(subject.number))
    if name == "getattr" and isinstance(call.argument(1).const, str):
        return access.attribute(machine, subject, call.argument(1).const)
    if name == "dict" and (not call.arguments or subject.fields):
        return Value(subject.marks, fields={**subject.fields, **call.keywords}, ref=Made("dict"))
    if name in ("zip", "TensorDataset", "enumerate", "product"):
        return _together(call)
    if name == "map" and not call.receiver and len(call.arguments) == 2:
        if items := access.items_of(call.arguments[1]):
            return Value(items=tuple(machine.call(subject, item) for item in items))
        return Value(element=machine.call(subject, access.element(machine, call.arguments[1])))
    return _method(call) if call.receiver else None


def _same(call: Call) -> Value:
    subject = call.subject
    if call.name in ("float", "round") and subject.text:
        return Value(subject.marks)
    if call.name == "list" and subject.ref == Made("dict"):
        return Value(subject.marks, items=access.items_of(subject))
    if call.name == "astype" and call.argument(0).ref in ("float", "int"):
        if subject.has("index") and subject.has("filtered"):
            return subject.without("index", "filtered")
        return subject.without("mask") if subject.has("input") else subject
    if call.name == "fillna":
        return subject.plus(call.argument(0).only("prediction", "table", "override").marks)
    return subject


def _range(call: Call) -> Value:
    bounds = [argument.const for argument in call.arguments]
    if (
        call.name == "range"
        and 0 < len(bounds) < 3
        and all(type(b) is int for b in bounds)
        and 0 < len(range(*bounds)[: _MAX_RANGE + 1]) <= _MAX_RANGE
    ):
        return Value(items=tuple(map(constant, range(*bounds))))
    bounded = gather(call.arguments).only("size", "opaque")
    if call.name == "arange" and len(bounds) == 2 and all(type(b) is int for b in bounds):
        bounded = bounded.marked("span", call.site, f"{bounds[0]}:{bounds[1]}")
    is_positions = call.name == "range" or len(bounds) == 2
    return bounded.marked("counter", call.site, "0") if is_positions else bounded


def _together(call: Call) -> Value:
    lists = [access.items_of(argument) for argument in call.arguments]
    if call.name == "zip" and lists and all(lists):
        rows = zip(*(items or () for items in lists), strict=False)
        return Value(items=tuple(Value(items=row) for row in rows))
    items = [access.element(call.machine, argument) for argument in call.arguments]
    if call.name == "enumerate":
        items = [Value({("size", ""): call.site}), *items[:1]]
    if call.name == "TensorDataset" and len(items) == 2:
        items[1] = items[1].recast("input", "label")
    return Value(element=Value(items=tuple(items)))


def _method(call: Call) -> Value | None:
    name, owner, machine = call.name, call.subject, call.machine
    if name in ("append", "extend", "add", "insert") and call.arguments:
        return _grow(call)
    if name == "remove" and owner.items is not None:
        unwanted = call.argument(0).const
        kept = tuple(item for item in owner.items if item.const != unwanted)
        call.change_receiver(replace(owner, items=kept) if unwanted is not UNKNOWN else NOTHING)
        return NOTHING
    if name == "update" and call.everything[1:]:
        added = call.argument(0)
        fields = {**owner.fields, **added.fields, **call.keywords}
        return call.change_receiver(replace(owner, fields=fields).plus(added.marks))
    if name.startswith("get") and len(call.arguments) == 2 and _is_section(owner, call.argument(0)):
        found = access.item(machine, owner.fields[call.argument(0).text], call.argument(1))
        return found if name == "get" else machine.opaque()
    if name in ("get", "setdefault", "pop") and call.arguments:
        return _get(call)
    if name in ("items", "values", "keys") and owner.ref == Made("dict"):
        if owner.element is None and owner.fields:
            pairs = [(constant(key), part) for key, part in owner.fields.items()]
            return Value(owner.marks, items=tuple(_entry(name, *pair) for pair in pairs))
        part = any_of([*owner.fields.values(), owner.element or NOTHING])
        return Value(owner.marks, element=_entry(name, NOTHING, part))
    if name in ("iterrows", "items"):
        return Value(element=Value(items=(NOTHING, access.element(machine, owner))))
    return owner if name == "itertuples" else None


def _is_section(settings: Value, name: Value) -> bool:
    return settings.ref == Made("sections") and name.text in settings.fields


def _entry(view: str, key: Value, part: Value) -> Value:
    return {"keys": key, "values": part}.get(view) or Value(items=(key, part))


def _grow(call: Call) -> Value:
    machine, owner, added = call.machine, call.subject, call.arguments[-1]
    if call.name == "extend":
        added = access.element(machine, added)
    added = binding.touched(machine, added)
    tests = gather(machine.conditions)
    if (
        machine.loops
        and tests.has("mask")
        and added.has(*ROLES)
        and tests.has("prediction", "error")
    ):
        added = added.marked("filtered", tests.site("mask") or call.site)
    if machine.loops and added.has("score"):
        added = added.marked("many", call.site, " ".join(machine.loops))
    certain = not (machine.loops or machine.conditions or call.name == "extend")
    if owner.items is not None and certain and len(owner.items) < MAX_ITEMS:
        return call.change_receiver(replace(owner, items=(*owner.items, added)))
    earlier = any_of(owner.items) if owner.items else owner.element
    element = either(earlier, added) if earlier else added
    return call.change_receiver(replace(owner, items=None, element=element))


def _get(call: Call) -> Value:
    machine, owner, key = call.machine, call.subject, call.argument(0)
    default = call.arguments[1] if len(call.arguments) > 1 else constant(None)
    if owner.ref == Made("dict") and owner.element is None and isinstance(key.const, str):
        if key.const in owner.fields:
            return owner.fields[key.const].plus(owner.marks)
        if not Value(owner.marks).has("opaque", "loaded"):
            return default
    found = either(access.item(machine, owner, key), default)
    if call.site.authored and access.overrides(owner, key, default):
        found = found.marked("override", call.site)
    if call.name == "pop" and key.text:
        call.change_receiver(columns.drop(machine, owner, [key.text]))
    return found
