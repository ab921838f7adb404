"""Arithmetic, comparisons and truth."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from audit.flow import cuts, names, roles, text, windows
from audit.flow.objects import Made
from audit.flow.values import (
    GAP,
    MAX_ITEMS,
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

_EXACT: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.eq,
    ast.IsNot: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_ORDERING = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
EQUALS = ast.Eq()


def truth(value: Value) -> bool | None:
    return None if value.const is UNKNOWN else bool(value.const)


def binary(machine: Machine, op: ast.operator, left: Value, right: Value) -> Value:
    if left.number is not None and right.number is not None and type(op) in _EXACT:
        small = abs(left.number) < 1e12 and 1e-12 < abs(right.number) < 1e12
        if small:
            exact = constant(_EXACT[type(op)](left.const, right.const))
            return exact.plus(gather([left, right]).marks)
    if left.text or right.text:
        if isinstance(op, ast.Mod):
            return text.percent(machine, left, right)
        if isinstance(op, ast.Add):
            return text.joined(machine, [left, right])
        if isinstance(op, ast.Div):
            return text.path([left, right])
    if isinstance(op, ast.Add) and any(_is_list(side) for side in (left, right)):
        return _chained(left, right)
    if isinstance(op, ast.Mult) and left.items and left.has(*ROLES) and type(right.const) is int:
        return left
    if isinstance(op, ast.Sub | ast.BitAnd | ast.BitOr | ast.Mult) and (
        errors := _against_labels(machine, left, right)
    ):
        return errors
    if isinstance(op, ast.Mult) and 0 in (left.number, right.number):
        return Value()
    if isinstance(op, ast.MatMult):
        return product(machine, left, right)
    return _arithmetic(machine, op, left, right)


def _is_list(value: Value) -> bool:
    return bool(value.ref == Made("list"))


def _chained(left: Value, right: Value) -> Value:
    marks = gather([Value(left.marks), Value(right.marks)]).marks
    if (
        left.items is not None
        and right.items is not None
        and len(left.items) + len(right.items) <= MAX_ITEMS
    ):
        return Value(marks, items=left.items + right.items, ref=Made("list"))
    parts = [part for side in (left, right) for part in side.items or [side.element] if part]
    return Value(marks, element=any_of(parts), ref=Made("list"))


def _arithmetic(machine: Machine, op: ast.operator, left: Value, right: Value) -> Value:
    site, result = machine.site, blend([left, right])
    adds = isinstance(op, ast.Add | ast.Sub)
    if adds and right.has("gradient") and not left.has("gradient", "prediction"):
        return _learned(machine, left, right)
    if result.has("counter"):
        by = right.number and {ast.Add: 1, ast.Sub: -1}.get(type(op), 0.5) * right.number
        return windows.moved(result, left, by, site)
    if isinstance(op, ast.Mult) and result.has("index", "mask"):
        result = roles.masked(result)
    if isinstance(op, ast.BitAnd) and (both := left.details("index") & right.details("index")):
        kept = result.only("filtered") if "test" in both else Value()
        return kept.plus({("index", split): site for split in both})
    if isinstance(op, ast.BitAnd) and result.has("index") and result.has("mask"):
        return result.marked("filtered", site)
    # Constants that are computed with real data are coefficients, unless there is one for each row.
    corrects = adds and result.has("prediction") and "long" in result.details("table")
    if not corrects and any(side.has(*REAL) and not side.has("table") for side in (left, right)):
        result = result.without("table", "listed")
    for one, other in ((left, right), (right, left)):
        is_score = one.has("score") and not one.has("input", "prediction")
        if is_score and (is_thumb(other, adds) or (other.has("share") and not other.has(*ROLES))):
            return result.marked("adjusted", site)
        if one.has("size") and not one.has(*ROLES) and 0 < (other.number or 0) < 1:
            return result.marked("share", site)
    if adds and left.has("prediction") and right.has("prediction") and not machine.in_model:
        return roles.combined(result, site)
    return result if isinstance(op, ast.BitAnd | ast.BitOr) else result.without("mask")


def _learned(machine: Machine, weights: Value, gradient: Value) -> Value:
    labels = gradient.only("gradient", "generated", "cut").recast("gradient", "label")
    machine.record("fit", gradient.only("input", "generated", "loaded"), labels)
    return weights.without("generated").plus(labels.recast("label", "taught").only("taught").marks)


def is_thumb(value: Value, adds: bool) -> bool:
    """Whether a number would bend a score, and not just change its unit or guard a division."""
    if value.has(*ROLES, *REAL, "size"):
        return False
    size = abs(value.number or 0)
    if adds:
        return value.has("random") or (1e-3 <= size < 100 and size != 1)
    return value.has("random") or (0.5 < size < 1.5 and size != 1)


def product(machine: Machine, left: Value, right: Value) -> Value:
    result = blend([left, right]).without("table", "listed", "mask")
    if result.has("error"):
        return result.recast("error", "gradient").without("prediction", "label")
    for inputs, weights in ((left, right), (right, left)):
        fitted = weights.has("taught") and not weights.has("prediction", "input")
        if fitted and inputs.has("input") and not machine.in_model:
            machine.record("predict", inputs)
            return roles.predicted(weights.only("taught", "model"), inputs, machine.site)
    return result if right.has("input") else result.marked("weighed", machine.site)


def _against_labels(machine: Machine, left: Value, right: Value) -> Value | None:
    if machine.in_model:
        return None
    for predictions, labels in ((left, right), (right, left)):
        if predictions.has("weighed") and predictions.has("input") and labels.has("label"):
            predictions = roles.predicted(predictions, predictions, machine.site)
        answers = predictions.has("prediction") or (
            predictions.has("table") and not predictions.has(*ROLES)
        )
        if (
            answers
            and labels.has("label")
            and not labels.has("input", "error", "score", "gradient")
        ):
            if labels.has("prediction") and predictions.has("label"):
                continue
            machine.record("score", predictions, labels)
            return roles.compared(predictions, labels, "error", machine.site)
    return None


def update(machine: Machine, node: ast.AugAssign) -> Value:
    old, change = machine.evaluate(node.target), machine.evaluate(node.value)
    site = machine.move_to(node)
    descends = isinstance(node.op, ast.Add | ast.Sub) and machine.loops and not old.has(*ROLES)
    if descends and last_name(node.target) in machine.multiplied and not change.has("gradient"):
        # Weights that move in a loop are learning, even where the labels were not recognised.
        splits = change.details("input", "prediction")
        change = change.plus({("gradient", split): site for split in splits})
    result = binary(machine, node.op, old, change)
    if not machine.loops:
        return result
    # A counter takes its meaning from the tests around it: `if guess == label: hits += 1`.
    tests = gather(machine.conditions).only("error", "filtered").recast("error", "score")
    counted = replace(result, const=UNKNOWN).plus(tests.marks)
    return counted.marked("size", site) if result.number is not None else counted


def last_name(node: ast.expr) -> str:
    return getattr(node, "id", "") or getattr(node, "attr", "?")


def compare(machine: Machine, op: ast.cmpop, left: Value, right: Value) -> Value:
    site = machine.site
    if (exact := _exact_comparison(op, left, right)) is not None:
        return constant(exact)
    if isinstance(op, ast.Is | ast.IsNot):
        return Value()
    if isinstance(op, ast.Eq | ast.NotEq) and not machine.in_model:
        cuts.opposition(machine, left, right)
        left, right = roles.opposed(left, right, site)
    if isinstance(op, ast.Eq | ast.NotEq) and (errors := _against_labels(machine, left, right)):
        return errors.marked("mask", site)
    if left.const is UNKNOWN and (rows := split_mask(machine, right, isinstance(op, ast.NotEq))):
        return rows
    result = blend([left, right])
    if (
        isinstance(op, _ORDERING)
        and machine.loops
        and all(side.details("score") == {"test"} for side in (left, right))
    ):
        return result.marked("best", site)
    if left.has("label") and _is_padding(op, right):
        return result.marked("padding", site)
    if isinstance(op, ast.Eq) and left.has("label") and not result.has("input", "prediction"):
        return result.marked("mask", site).marked("class", site)
    by_length = result.has("length") and isinstance(op, _ORDERING) and (right.number or 0) > 1
    if result.has(*ROLES) or by_length:
        return cuts.by_value(machine, result.marked("mask", site), type(op).__name__, right)
    return result


def split_mask(machine: Machine, wanted: Value, negated: bool) -> Value | None:
    """The rows where a column names a split, as in `table.split == "test"`."""
    words = [part.text for part in wanted.items or [wanted]]
    splits = {names.split_of(word) if names.is_rows(word) else None for word in words}
    if None in splits or not splits:
        return None
    chosen = {"train", "val", "test"} - splits if negated else splits
    return Value({("index", str(split)): machine.site for split in chosen})


def _is_padding(op: ast.cmpop, bound: Value) -> bool:
    """Whether a test only leaves out the places that have no label."""
    if isinstance(op, ast.NotEq):
        return bound.number is None or bound.number <= 0 or bound.number == 255
    return isinstance(op, ast.GtE | ast.Gt) and bound.number in (0, -1)


def _exact_comparison(op: ast.cmpop, left: Value, right: Value) -> bool | None:
    if left.const is UNKNOWN:
        return None
    if isinstance(op, ast.In | ast.NotIn):
        if isinstance(right.const, str) and isinstance(left.const, str):
            return (left.const in right.const) == isinstance(op, ast.In)
        known = [part.const for part in right.items or ()] or list(right.columns or ())
        if not known or UNKNOWN in known or GAP in known:
            return None
        return (left.const in known) == isinstance(op, ast.In)
    if right.const is UNKNOWN:
        return None
    try:
        return bool(_EXACT[type(op)](left.const, right.const))
    except TypeError:
        return None
