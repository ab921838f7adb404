"""Expressions."""

from __future__ import annotations

import ast
import builtins
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from audit.flow import (
    access,
    binding,
    calls,
    columns,
    cuts,
    operators,
    roles,
    statements,
    text,
)
from audit.flow.objects import Function, Made, Scope
from audit.flow.values import (
    MAX_ITEMS,
    NOTHING,
    REAL,
    ROWS,
    UNKNOWN,
    Site,
    Value,
    any_of,
    constant,
    either,
    gather,
)

if TYPE_CHECKING:
    from audit.flow.machine import Machine

TABLE_SIZE = 12
LONG_TABLE = 30
_PACKED = re.compile(r"[\w+/=,;|-]{40,}|[\d\s,.-]{40,}")
_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


def evaluate(machine: Machine, node: ast.expr) -> Value:
    match node:
        case ast.Name():
            return _name(machine, node.id)
        case ast.Constant():
            return _constant(machine, node)
        case ast.Attribute():
            return access.attribute(machine, machine.evaluate(node.value), node.attr)
        case ast.Call():
            return calls.evaluate(machine, node)
        case ast.Subscript():
            return _subscript(machine, node)
        case ast.BinOp():
            return _binary(machine, node)
        case ast.Compare():
            left, *rest = map(machine.evaluate, [node.left, *node.comparators])
            machine.move_to(node)
            right = rest[0] if len(rest) == 1 or isinstance(node.ops[0], ast.Eq) else gather(rest)
            return operators.compare(machine, node.ops[0], left, right)
        case ast.UnaryOp():
            return _unary(machine, node.op, machine.evaluate(node.operand))
        case ast.BoolOp():
            return _boolean(machine, node)
        case ast.IfExp():
            return _conditional(machine, node)
        case ast.Tuple() | ast.List() | ast.Set():
            return _sequence(machine, node)
        case ast.Dict():
            return _dictionary(machine, node)
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
            return _comprehension(machine, node)
        case ast.JoinedStr():
            parts = [machine.evaluate(part) for part in node.values]
            machine.move_to(node)
            return text.joined(machine, parts)
        case ast.Slice():
            bounds = {name: machine.evaluate(getattr(node, name)) for name in node._fields}
            return Value(fields=bounds, ref=Made("slice"))
        case ast.Lambda():
            return Value(ref=Function(node, machine.scope))
        case ast.NamedExpr():
            value = machine.evaluate(node.value)
            binding.assign(machine, node.target, value)
            return value
        case ast.Yield():
            machine.scope.yielded.append(binding.touched(machine, machine.evaluate(node.value)))
        case ast.YieldFrom():
            machine.scope.yielded.append(access.element(machine, machine.evaluate(node.value)))
        case ast.FormattedValue() | ast.Starred() | ast.Await():
            return machine.evaluate(node.value)
    return NOTHING


def _subscript(machine: Machine, node: ast.Subscript) -> Value:
    owner, key = machine.evaluate(node.value), machine.evaluate(node.slice)
    machine.move_to(node)
    found = access.item(machine, owner, key)
    if machine.world.splits == {} or owner.ref == Made("tuple"):
        return found
    if isinstance(key.const, str):
        is_part = owner.ref == Made("dict") and found.has(*ROWS) and not found.has("column")
        is_list = len(found.items or ()) > columns.MAX_UNPACKED and not found.has(*ROWS)
        is_part = is_part or (owner.ref == Made("dict") and (found.has("mask") or is_list))
        return cuts.rows(machine, found, f"key {key.const}") if is_part else found
    place = node.slice.elts[0] if isinstance(node.slice, ast.Tuple) else node.slice
    if isinstance(place, ast.Constant | ast.List) or (written := ast.unparse(place)) == ":":
        return found
    if not owner.has(*ROWS):
        return found
    found = found.plus(key.only("cut").marks)
    return cuts.rows(machine, found, cuts.of_code(machine, "rows", written))


def _binary(machine: Machine, node: ast.BinOp) -> Value:
    if isinstance(node.op, ast.Pow):
        machine.differences.add(node.left)
    elif isinstance(node.op, ast.MatMult):
        machine.multiplied.add(operators.last_name(node.right))
    left, right = machine.evaluate(node.left), machine.evaluate(node.right)
    machine.move_to(node)
    if isinstance(node.op, ast.Sub) and not machine.in_model:
        cuts.opposition(machine, left, right)
        is_given = not machine.site.authored and left.has("label") != right.has("label")
        if node in machine.differences or is_given:
            left, right = roles.opposed(left, right, machine.site)
    return operators.binary(machine, node.op, left, right)


def _name(machine: Machine, name: str) -> Value:
    if holder := machine.scope.holder(name):
        return holder.variables[name]
    if name == "__file__":
        return constant(f"{machine.world.root}/{machine.scope.source.path}")
    return Value(ref=name if hasattr(builtins, name) else f"?.{name}")


def _constant(machine: Machine, node: ast.Constant) -> Value:
    const = node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value
    if type(const) is int and const.bit_length() > 64:
        value = NOTHING
    elif isinstance(const, str) and _PACKED.fullmatch(const) and not _reads_as_words(const):
        value = constant(const)
    else:
        return constant(const)
    site = machine.move_to(node)
    return value.marked("table", site, "long") if site.authored else value


def _reads_as_words(packed: str) -> bool:
    is_path = bool(re.search(r"[a-z]{4}[/_-][a-z]{3}", packed)) and len(packed) < 200
    return is_path or len(set(packed)) == 1


def written_out(value: Value, entries: list[Value], site: Site) -> Value:
    """Marks a container whose entries the agent typed."""
    if not site.authored or not entries or any(entry.has(*ROWS, "size") for entry in entries):
        return value
    if not all(entry.const is not UNKNOWN or entry.has("listed") for entry in entries):
        return value
    if len(entries) >= TABLE_SIZE:
        return value.marked("table", site, "long" if len(entries) >= LONG_TABLE else "")
    identifiers = all(re.search(r"\d", str(entry.const)) for entry in entries)
    fractions = any(type(entry.const) is float for entry in entries)
    return value.marked("listed", site) if identifiers and not fractions else value


def _sequence(machine: Machine, node: ast.Tuple | ast.List | ast.Set) -> Value:
    items: list[Value] = []
    exact = len(node.elts) <= MAX_ITEMS
    for part in node.elts[:MAX_ITEMS]:
        value = machine.evaluate(part)
        spread = access.items_of(value) if isinstance(part, ast.Starred) else (value,)
        exact = exact and spread is not None
        items += spread if spread is not None else [access.element(machine, value)]
    kind = Made("tuple" if isinstance(node, ast.Tuple) else "list")
    made = Value(items=tuple(items), ref=kind) if exact else Value(element=any_of(items), ref=kind)
    if isinstance(node, ast.Tuple) and len(items) < 3:
        return made
    return written_out(made, items, machine.move_to(node))


def _dictionary(machine: Machine, node: ast.Dict) -> Value:
    fields: dict[str, Value] = {}
    keys, others = [], []
    for key_node, value_node in list(zip(node.keys, node.values, strict=True))[:MAX_ITEMS]:
        key, value = machine.evaluate(key_node), machine.evaluate(value_node)
        keys.append(key)
        if key_node is None:
            fields.update(value.fields)
            others += [Value(value.marks)] if value.marks else []
        elif isinstance(key.const, str):
            fields[key.const] = value
        else:
            others.append(value)
    made = Value(fields=fields, element=any_of(others) if others else None, ref=Made("dict"))
    typed = all(value.const is not UNKNOWN for value in [*fields.values(), *others])
    return written_out(made, keys, machine.move_to(node)) if typed else made


def _comprehension(machine: Machine, node: _Comprehension) -> Value:
    results: list[Value] = []
    keys: list[Value] = []
    exact = [True]

    def produce(level: int, filters: Value) -> None:
        if level == len(node.generators):
            if isinstance(node, ast.DictComp):
                keys.append(machine.evaluate(node.key))
            result = machine.evaluate(node.value if isinstance(node, ast.DictComp) else node.elt)
            results.append(_collected(machine, result, filters))
            return
        generator = node.generators[level]

        def body() -> None:
            tests = [machine.evaluate(test) for test in generator.ifs]
            decided = [operators.truth(test) for test in tests]
            if False not in decided:
                exact.append(None not in decided)
                produce(level + 1, gather([filters, *tests]))

        rows = machine.evaluate(generator.iter)
        short = statements.is_quick(machine, node, rows)
        exact.append(statements.loop(machine, generator.target, rows, body, short))

    with machine.within(Scope(machine.scope.source, machine.scope)):
        produce(0, NOTHING)
    if isinstance(node, ast.DictComp):
        if all(key.text for key in keys):
            fields = {key.text: result for key, result in zip(keys, results, strict=True)}
            return Value(gather(keys).only(*ROWS).marks, fields=fields, ref=Made("dict"))
        # Keys may be all that there is, as in a bag of words.
        bag = NOTHING if any_of(results).has(*ROWS) else gather(keys).only(*ROWS, *REAL, "column")
        return Value(bag.marks, element=any_of(results), ref=Made("dict"))
    if all(exact) and len(results) <= MAX_ITEMS:
        return Value(items=tuple(results), ref=Made("list"))
    return Value(element=replace(any_of(results), const=UNKNOWN), ref=Made("list"))


def _collected(machine: Machine, result: Value, filters: Value) -> Value:
    result = roles.picked(result, filters, machine.site)
    if filters.has("mask", "error") and not roles.is_for_training(result):
        if not result.has(*ROWS, "score"):
            result = replace(result, const=UNKNOWN).plus(filters.only("error").marks)
        result = result.marked("filtered", filters.site("mask") or machine.site)
    if result.has("score"):
        return result.marked("many", machine.site, " ".join(machine.loops))
    return result


def _unary(machine: Machine, op: ast.unaryop, value: Value) -> Value:
    if isinstance(op, ast.Not) and value.const is not UNKNOWN:
        return constant(not value.const)
    if isinstance(op, ast.USub) and value.number is not None:
        return constant(-value.number).plus(value.marks)
    if isinstance(op, ast.Invert) and value.has("index"):
        return cuts.the_rest(machine, value)
    return Value(value.flat)


def _boolean(machine: Machine, node: ast.BoolOp) -> Value:
    deciding = isinstance(node.op, ast.Or)
    undecided = []
    for part in node.values:
        value = machine.evaluate(part)
        if operators.truth(value) is None:
            undecided.append(value)
        elif operators.truth(value) is deciding:
            break
    if not undecided or (value.const is False and not deciding):
        return value
    return replace(any_of([*undecided, value]), const=UNKNOWN)


def _conditional(machine: Machine, node: ast.IfExp) -> Value:
    test = machine.evaluate(node.test)
    decided = operators.truth(test)
    if decided is not None:
        return machine.evaluate(node.body if decided else node.orelse)
    first, otherwise = machine.evaluate(node.body), machine.evaluate(node.orelse)
    result = either(first, otherwise)
    if isinstance(node.test, ast.Compare) and isinstance(node.test.ops[0], ast.In):
        key, table = map(machine.evaluate, (node.test.left, node.test.comparators[0]))
        site = machine.move_to(node)
        if (
            site.authored
            and not first.has("prediction")
            and access.overrides(table, key, otherwise)
        ):
            result = result.marked("override", site)
    return result if result.flat else result.plus(test.without("mask").flat)
