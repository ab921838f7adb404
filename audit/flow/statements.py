"""Statements. Both arms of an undecided branch are traced, and a loop's body at most twice."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from audit.flow import access, binding, columns, operators
from audit.flow.objects import Class, Function, Instance, Scope
from audit.flow.values import NOTHING, ROLES, Value, either, gather

if TYPE_CHECKING:
    from audit.flow.machine import Machine

MAX_UNROLLED = 6
SHORT_BODY = 3
_ESTIMATORS = re.compile(r"sklearn|xgboost|lightgbm|catboost")


def execute(machine: Machine, node: ast.stmt) -> bool:
    """Returns whether control can pass on to the next statement."""
    machine.move_to(node)
    scope = machine.scope
    match node:
        case ast.Expr():
            machine.evaluate(node.value)
        case ast.Assign():
            value = machine.evaluate(node.value)
            for target in node.targets:
                binding.assign(machine, target, value, alias=isinstance(node.value, ast.Name))
        case ast.AnnAssign(value=ast.expr()):
            binding.assign(machine, node.target, machine.evaluate(node.value))
        case ast.AugAssign():
            binding.assign(machine, node.target, operators.update(machine, node))
        case ast.Return():
            scope.returned.append(binding.touched(machine, machine.evaluate(node.value)))
            return False
        case ast.Raise() | ast.Continue() | ast.Break():
            return False
        case ast.If():
            return _if(machine, node)
        case ast.For() | ast.AsyncFor():
            _for(machine, node)
        case ast.While():
            machine.evaluate(node.test)
            loop(machine, ast.Name("_"), NOTHING, partial(machine.execute, node.body), False)
        case ast.With() | ast.AsyncWith():
            for item in node.items:
                value = machine.evaluate(item.context_expr)
                if item.optional_vars:
                    binding.assign(machine, item.optional_vars, value)
            return machine.execute(node.body)
        case ast.Try():
            arms = [node.body + node.orelse, *(handler.body for handler in node.handlers)]
            passes = _branches(machine, NOTHING, arms)
            return machine.execute(node.finalbody) and passes
        case ast.Match():
            arms = [case.body for case in node.cases]
            return _branches(machine, machine.evaluate(node.subject), [*arms, []])
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            machine.functions[node] = Function(node, scope)
            scope.variables[node.name] = Value(ref=machine.functions[node])
        case ast.ClassDef():
            _class(machine, node)
        case ast.Import():
            _import(machine, node)
        case ast.ImportFrom():
            _import_from(machine, node)
        case ast.Global() | ast.Nonlocal():
            scope.shared.update(node.names)
        case ast.Delete(targets=[ast.Subscript() as target]):
            table, key = machine.evaluate(target.value), machine.evaluate(target.slice)
            binding.store(machine, target.value, columns.drop(machine, table, [key.text]))
    return True


def _for(machine: Machine, node: ast.For | ast.AsyncFor) -> None:
    rows = machine.evaluate(node.iter)
    originals = iter(getattr(node.iter, "elts", []))

    def body() -> None:
        """In `for table in (train, test)`, a change to `table` is a change to each of those."""
        name, variables = getattr(node.target, "id", ""), machine.scope.variables
        before, original = variables.get(name), next(originals, None)
        machine.scope.rebound.discard(name)
        machine.execute(node.body)
        after = machine.scope.variables.get(name)
        if not after or after is before or name in machine.scope.rebound:
            return
        if original:
            binding.store(machine, original, after)
        elif isinstance(node.iter, ast.Name) and rows.element and after.fields:
            binding.store(machine, node.iter, replace(rows, element=after))

    short = (node.end_lineno or 0) - node.lineno <= SHORT_BODY
    loop(machine, node.target, rows, body, short and is_quick(machine, node, rows))


def is_quick(machine: Machine, node: ast.AST, rows: Value) -> bool:
    """Whether a loop is brief, or calls no function of the workspace, which is slow to trace."""
    if len(rows.items or ()) <= MAX_UNROLLED:
        return True
    for part in ast.walk(node):
        callee = getattr(part, "func", None)
        name = getattr(callee, "id", "") or getattr(getattr(callee, "value", None), "id", "")
        holder = machine.scope.holder(name) if name else None
        if holder and isinstance(holder.variables[name].ref, Function | Class | Instance | Scope):
            return False
    return True


def loop(
    machine: Machine, target: ast.expr, rows: Value, body: Callable[[], object], short: bool
) -> bool:
    """Returns whether each item was taken in its turn."""
    items = access.items_of(rows)
    settings = all(item.number is not None for item in items or ())
    unrolled = items is not None and (short or (len(items) <= MAX_UNROLLED and not settings))
    unrolled = unrolled and not (machine.skims and settings)
    if items is None or not unrolled:
        twice = len(machine.loops) < 2 and not machine.skims
        items = (access.element(machine, rows),) * (2 if twice else 1)
    site, depth = machine.site, len(machine.conditions)
    machine.loops.append(ast.unparse(target))
    for item in items:
        machine.site = site
        binding.assign(machine, target, item)
        body()
        del machine.conditions[depth:]
    machine.loops.pop()
    return unrolled


def _if(machine: Machine, node: ast.If) -> bool:
    test = machine.evaluate(node.test)
    decided = operators.truth(test)
    if decided is not None:
        return machine.execute(node.body if decided else node.orelse)
    site = machine.move_to(node)
    stops_on_test = isinstance(node.body[-1], ast.Break) and test.details("score") == {"test"}
    if stops_on_test or (test.has("best") and _acts(node)):
        machine.record("select", test, text=" ".join(machine.loops))
    passes = _branches(machine, test, [node.body, node.orelse])
    if isinstance(node.body[-1], ast.Continue | ast.Break) and test.has(*ROLES):
        # The rest of the loop's body sees only the rows that got past this test.
        machine.conditions.append(test.marked("filtered", site))
    return passes


def _acts(node: ast.If) -> bool:
    """Whether the branch does more than print."""
    return any("print" not in ast.unparse(statement)[:6] for statement in node.body)


def _branches(machine: Machine, test: Value, arms: list[list[ast.stmt]]) -> bool:
    scope, depth = machine.scope, len(machine.conditions)
    start, outcomes = scope.variables, []
    for arm in arms:
        scope.variables = dict(start)
        machine.conditions.append(test)
        if machine.execute(arm):
            outcomes.append(scope.variables)
        del machine.conditions[depth:]
    if not outcomes:
        return False
    scope.variables = merged = outcomes[0]
    for outcome in outcomes[1:]:
        for name, value in outcome.items():
            if merged.setdefault(name, value) is not value:
                merged[name] = either(merged[name], value)
    return True


def _class(machine: Machine, node: ast.ClassDef) -> None:
    outer = machine.scope
    inner = Scope(outer.source, outer)
    bases = [_base(machine, machine.evaluate(base)) for base in node.bases]
    with machine.within(inner):
        machine.execute(node.body)
    annotated = (part.target for part in node.body if isinstance(part, ast.AnnAssign))
    declared = tuple(getattr(target, "id", "") for target in annotated)
    made = Class(node.name, bases, inner.variables, declared)
    for member in inner.variables.values():
        if isinstance(member.ref, Function) and member.ref.scope is inner:
            member.ref.owner, member.ref.scope = made, outer
    outer.variables[node.name] = Value(ref=made)


def _base(machine: Machine, base: Value) -> Value:
    """A class that extends a library's estimator is that estimator, whatever it is called."""
    if isinstance(base.ref, Class):
        return base.plus(gather(base.ref.bases).marks)
    if not isinstance(base.ref, str):
        return base
    library, _, name = base.ref.rpartition(".")
    is_estimator = _ESTIMATORS.match(library) and not library.endswith(".base")
    return base.marked("model", machine.site, name) if is_estimator else base


def _import(machine: Machine, node: ast.Import) -> None:
    for alias in node.names:
        module, top = machine.module(alias.name), alias.name.partition(".")[0]
        machine.scope.variables[alias.asname or top] = (
            module if alias.asname else machine.module(top)
        )


def _import_from(machine: Machine, node: ast.ImportFrom) -> None:
    module = machine.module(node.module or "", node.level)
    for alias in node.names:
        if alias.name != "*":
            member = access.attribute(machine, module, alias.name)
            machine.scope.variables[alias.asname or alias.name] = member
        elif isinstance(module.ref, Scope):
            public = {k: v for k, v in module.ref.variables.items() if not k.startswith("_")}
            machine.scope.variables.update(public)
