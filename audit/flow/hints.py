"""The split of variables whose names do not tell it, from what is printed about their score."""

import ast
import re
from collections import defaultdict

from audit.flow import names

_SCORES = re.compile(r"(score|error|evaluate)$")


def splits_of_variables(tree: ast.Module) -> dict[str, str]:
    """In `print("test error", mae(b, guess))`, `b` holds test rows, as do names bound with it."""
    nodes = list(ast.walk(tree))
    assignments = [node for node in nodes if isinstance(node, ast.Assign)]
    bound: dict[str, list[ast.expr]] = defaultdict(list)
    for one in assignments:
        bound[getattr(one.targets[0], "id", "")].append(one.value)
    found: dict[str, set[str]] = defaultdict(set)
    for node in nodes:
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print":
            parts = list(ast.walk(node))
            texts = [str(part.value) for part in parts if isinstance(part, ast.Constant)]
            if split := names.split_of(" ".join(texts)):
                shown = [bound.get(part.id, []) for part in parts if isinstance(part, ast.Name)]
                for value in [node, *(values[0] for values in shown if len(values) == 1)]:
                    for name in _scored(value):
                        found[name].add(split)
    splits = {name: seen.pop() for name, seen in found.items() if len(seen) == 1}
    for node in assignments:
        pair = [getattr(part, "id", "") for part in getattr(node.targets[0], "elts", [])]
        if len(pair) == 2 and pair[1] in splits and pair[1].lower().startswith("y"):
            splits.setdefault(pair[0], splits[pair[1]])
    return {name: split for name, split in splits.items() if name and len(bound[name]) < 2}


def _scored(value: ast.expr) -> list[str]:
    """The variables that are handed, whole, to a metric."""
    found = []
    for call in ast.walk(value):
        if isinstance(call, ast.Call) and len(call.args) >= 2:
            called = getattr(call.func, "id", "") or getattr(call.func, "attr", "")
            if names.is_metric(called) or _SCORES.search(called):
                for argument in call.args:
                    is_column = isinstance(argument, ast.Attribute)
                    whole = getattr(argument, "value", None) if is_column else argument
                    found.append(getattr(whole, "id", ""))
    return found
