"""Calls. A function of the workspace is traced anew for each call, with that call's arguments."""

from __future__ import annotations

import ast
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from audit.flow import access, binding, by_name, cuts, library, names, roles, text
from audit.flow.library.call import Call
from audit.flow.objects import Class, Function, Instance, Made, Method, Package, Scope
from audit.flow.values import NOTHING, ROLES, Value, any_of, constant, gather

if TYPE_CHECKING:
    from audit.flow.machine import Machine

MAX_CALL_DEPTH = 12
MAX_CALLS_EACH = 40
_PREDICTS = re.compile(r"forward|__call__|predict(_proba)?|proba|decision_function|infer")
_CALLED_FROM_OUTSIDE = re.compile(r"main|evaluate|predict|solve|(training|test)_step")
_UNSIGNS = {"abs", "absolute", "fabs", "pow", "square", "power"}
Keywords = dict[str, Value]


def evaluate(machine: Machine, node: ast.Call) -> Value:
    receiver, name = None, ""
    if getattr(node.func, "attr", getattr(node.func, "id", "")) in _UNSIGNS:
        machine.differences.update([getattr(node.func, "value", node), *node.args[:1]])
    if isinstance(node.func, ast.Attribute):
        receiver, name = machine.evaluate(node.func.value), node.func.attr
    callee = _member(machine, receiver, name) if receiver else machine.evaluate(node.func)
    arguments, keywords = _arguments(machine, node)
    machine.move_to(node)
    if callee is None:
        return library.call(Call(machine, name, "", receiver, arguments, keywords, node))
    return call_value(machine, callee, arguments, keywords, node)


def _member(machine: Machine, receiver: Value, name: str) -> Value | None:
    """What `receiver.name` calls. None for a method that the workspace does not define."""
    match receiver.ref:
        case Made(name="super") if machine.stack and (owner := machine.stack[-1].owner):
            first = next(iter(machine.scope.variables.values()), NOTHING)
            return access.bound(machine, owner.inherited(name), first)
        case Instance(attributes=attributes, of=made):
            if name not in attributes and made.find(name) is None:
                return None
        case str() | Scope() | Package() | Class():
            pass
        case _:
            return None
    return access.attribute(machine, receiver, name)


def _arguments(machine: Machine, node: ast.Call) -> tuple[list[Value], Keywords]:
    arguments: list[Value] = []
    for part in node.args:
        value = machine.evaluate(part)
        if isinstance(part, ast.Starred):
            arguments += access.items_of(value) or [access.element(machine, value)]
        else:
            arguments.append(value)
    keywords: Keywords = {}
    for keyword in node.keywords:
        value = machine.evaluate(keyword.value)
        keywords |= {keyword.arg: value} if keyword.arg else {**value.fields, "**": value}
    return arguments, keywords


def call_value(
    machine: Machine,
    callee: Value,
    arguments: list[Value],
    keywords: Keywords,
    node: ast.Call | None = None,
) -> Value:
    match callee.ref:
        case Function() as function:
            return _enter(machine, function, None, arguments, keywords, node)
        case Method(function=function, receiver=receiver):
            return _enter(machine, function, receiver, arguments, keywords, node)
        case Class() as made:
            return _construct(machine, made, arguments, keywords)
        case Instance(of=made) if method := made.find("__call__") or made.find("forward"):
            if isinstance(method.ref, Function):
                return _enter(machine, method.ref, callee, arguments, keywords, node)
        case str(dotted):
            module, _, name = dotted.rpartition(".")
            return library.call(Call(machine, name, module, None, arguments, keywords, node))
    return library.call(Call(machine, "__call__", "", callee, arguments, keywords, node))


def _construct(machine: Machine, made: Class, arguments: list[Value], keywords: Keywords) -> Value:
    instance = Instance(made)
    value = Value(gather(made.bases).only("model").marks, ref=instance)
    if initialiser := access.bound(machine, made.find("__init__"), value):
        call_value(machine, initialiser, arguments, keywords)
    else:
        for name, part in (dict(zip(made.declared, arguments, strict=False)) | keywords).items():
            instance.attributes[name] = roles.named(part, name, machine.site)
        if finish := access.bound(machine, made.find("__post_init__"), value):
            call_value(machine, finish, [], {})
        if any(base.ref in ("NamedTuple", "typing.NamedTuple") for base in made.bases):
            return replace(value, items=tuple(instance.attributes.values()))
    if made.find("__getitem__") or made.find("__iter__"):
        split = library.split_asked([*arguments, *keywords.values()], keywords)
        return value.marked("input", machine.site, split or "part")
    return value


def _enter(
    machine: Machine,
    function: Function,
    receiver: Value | None,
    arguments: list[Value],
    keywords: Keywords,
    node: ast.Call | None,
) -> Value:
    given = gather([*arguments, *keywords.values()])
    too_deep = function in machine.stack or len(machine.stack) >= MAX_CALL_DEPTH
    skimmed = machine.skims and machine.entered[function.node] and not _is_own(function)
    if too_deep or skimmed or machine.entered[function.node] >= MAX_CALLS_EACH:
        return gather([given.without("label", "generated"), machine.opaque()])
    machine.entered[function.node] += 1
    predicts = receiver is not None and _is_model_call(function, receiver)
    scope = Scope(function.scope.source, function.scope)
    scope.asked = cuts.constants([*arguments, *keywords.values()])
    leading = [receiver] if receiver else []
    _bind(machine, function, scope, [*leading, *arguments], keywords)
    initial, depth = dict(scope.variables), len(machine.conditions)
    earlier = len(machine.events)
    machine.stack.append(function)
    machine.in_model += predicts
    with machine.within(scope):
        if isinstance(function.node, ast.Lambda):
            scope.returned.append(machine.evaluate(function.node.body))
        else:
            machine.execute(function.node.body)
    machine.in_model -= predicts
    machine.stack.pop()
    del machine.conditions[depth:]
    for name, argument in zip(
        list(initial)[len(leading) :], node.args if node else [], strict=False
    ):
        if name not in scope.rebound and scope.variables[name] is not initial[name]:
            binding.store(machine, argument, scope.variables[name])
    result = any_of(scope.returned or [constant(None)])
    if scope.yielded:
        result = Value(element=any_of(scope.yielded))
    if predicts and receiver:
        return _as_predictions(machine, function, receiver, arguments, result)
    result = cuts.returned(machine, result, function.name, scope.asked)
    if machine.in_model or not given.has(*ROLES):
        return result
    return by_name.as_metric(
        function, by_name.settled(machine, function, initial, result, machine.events[earlier:])
    )


def _is_own(function: Function) -> bool:
    node = function.node
    lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
    return not function.scope.source.authored.isdisjoint(lines)


def _is_model_call(function: Function, receiver: Value) -> bool:
    if not isinstance(receiver.ref, Instance) or function.name == "__call__":
        return False
    is_loss = re.search("loss|criterion|metric|augment|transform$", receiver.ref.of.name.lower())
    return bool(_PREDICTS.fullmatch(function.name)) and not is_loss


def _as_predictions(
    machine: Machine, function: Function, model: Value, arguments: list[Value], result: Value
) -> Value:
    inputs = roles.features(arguments[0]) if arguments else NOTHING
    result = result.plus(model.only("taught", "model").marks).marked(
        "model", machine.site, model.ref.of.name
    )
    if machine.in_model:
        return result
    machine.record("predict", inputs)
    result = result.without("member").marked("member", machine.site, str(id(model.ref)))
    if function.name == "forward":
        # A sequence model is handed its labels in order to predict each from those before.
        result = result.without("label", "table", "listed")
    elif inputs.has("table"):
        result = result.without("table")
    return roles.predicted(replace(result, ref=None), inputs, machine.site)


def _bind(
    machine: Machine, function: Function, scope: Scope, arguments: list[Value], keywords: Keywords
) -> None:
    spec = function.node.args
    positional = [*spec.posonlyargs, *spec.args]
    defaults = dict(zip(reversed(positional), reversed(spec.defaults), strict=False))
    defaults |= {p: d for p, d in zip(spec.kwonlyargs, spec.kw_defaults, strict=True) if d}
    passed = {p.arg: value for p, value in zip(positional, arguments, strict=False)} | keywords
    for parameter in [*positional, *spec.kwonlyargs]:
        if parameter.arg in passed:
            value = passed[parameter.arg]
        elif parameter in defaults and "**" not in keywords:
            with machine.within(function.scope):
                value = machine.evaluate(defaults[parameter])
        else:
            value = roles.named(machine.opaque(), parameter.arg, machine.site)
        if names.is_label(parameter.arg) and not machine.in_model and not value.has("label"):
            value = roles.named(value, parameter.arg, machine.site, by_split=False)
        scope.variables[parameter.arg] = value
    if spec.vararg:
        scope.variables[spec.vararg.arg] = Value(items=tuple(arguments[len(positional) :]))
    if spec.kwarg:
        rest = {name: value for name, value in keywords.items() if name not in scope.variables}
        scope.variables[spec.kwarg.arg] = Value(fields=rest, ref=Made("dict"))


def call_the_rest(machine: Machine) -> None:
    """Traces the agent's functions that nothing called: a framework or a harness may call them."""
    instances: dict[Class, Value] = {}
    for function in list(machine.functions.values()):
        node = function.node
        if machine.entered[node] or not _is_own(function):
            continue
        machine.reached = bool(_CALLED_FROM_OUTSIDE.fullmatch(function.name))
        receiver = None
        with machine.within(function.scope):
            machine.move_to(node)
            if function.owner and not function.decorated("staticmethod"):
                if function.owner not in instances:
                    instances[function.owner] = _construct(machine, function.owner, [], {})
                receiver = instances[function.owner]
            result = _enter(machine, function, receiver, [], {}, None)
            if function.name == "evaluate" and not result.has(*ROLES):
                text.report(machine, result if result.fields else Value(fields={"score": result}))
