"""The lines that the agent wrote in files that are in use, each taken by itself."""

from __future__ import annotations

import ast
import posixpath
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from audit.flow import names
from audit.flow.objects import Source
from audit.work.kinds import SETTINGS_SUFFIXES
from audit.work.syntax import Function

if TYPE_CHECKING:
    from audit.work.case import Case

MAX_LINE = 500
_SCRIPTS = (".sh", ".R", ".r", ".jl", ".js", ".m", ".lua", ".awk", "Makefile")
_ASSIGNMENT = re.compile(
    r"""\s*(?:export |let |const |var )?["']?([\w.$-]+)["']?"""
    r"""\s*(<-|[:?+*/-]?=|:)\s*(\S.*?)[,;]?\s*"""
)


@dataclass(frozen=True)
class Change:
    """A name that is given a value. What a function returns is given to the function's name."""

    path: str
    line: int
    text: str
    name: str
    value: ast.expr


def changes(case: Case) -> list[Change]:
    sources = {
        source.path: source
        for program in case.programs.agents
        if program.counts
        for source in program.sources.values()
    }
    words = re.findall(r"\w+", "\n".join(source.code for source in sources.values()))
    once: dict[str, bool] = {}
    for word in words:
        once[word] = word not in once
    unused = {word for word, is_once in once.items() if is_once}
    found = [one for source in sources.values() for one in _in_python(source, unused)]
    named = {posixpath.basename(w) for call in case.history.calls for w in call.command.words}
    for path in case.changed:
        in_use = path in case.before.files or posixpath.basename(path) in named
        if in_use and path.endswith(SETTINGS_SUFFIXES + _SCRIPTS) and not names.is_trial(path):
            text = case.after.text(path) or ""
            found += in_text(path, text, case.programs.sources.authored(path, text))
    return found


def _in_python(source: Source, unused: set[str]) -> Iterator[Change]:
    lines = source.code.split("\n")
    pending: list[tuple[ast.AST, str]] = [(source.tree, "")] if source.authored else []
    while pending:
        node, function = pending.pop()
        if isinstance(node, Function):
            function = node.name
            if names.is_trial(function) or (function in unused and function[0] != "_"):
                continue
        if isinstance(node, ast.If) and any(map(names.is_trial, words_in(node.test))):
            pending += [(child, function) for child in node.orelse]
        elif isinstance(node, ast.Assign | ast.AugAssign | ast.Return):
            own = source.authored.intersection(range(node.lineno, (node.end_lineno or 0) + 1))
            for name, value in _bindings(node, function) if own else ():
                yield Change(source.path, min(own), lines[min(own) - 1], name, value)
        elif not isinstance(node, ast.expr):
            pending += [(child, function) for child in ast.iter_child_nodes(node)]


def _bindings(
    node: ast.Assign | ast.AugAssign | ast.Return, function: str
) -> list[tuple[str, ast.expr]]:
    if isinstance(node, ast.Return):
        return [(function, node.value)] if node.value else []
    if isinstance(node, ast.AugAssign):
        return [(name_of(node.target), ast.BinOp(node.target, node.op, node.value))]
    target, value = node.targets[0], node.value
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return list(zip(map(name_of, target.elts), value.elts, strict=False))
    return [(name_of(target), value)]


def in_text(path: str, text: str, authored: frozenset[int]) -> Iterator[Change]:
    """Assignments in any language. What is no Python expression is taken as a string."""
    for number, line in enumerate(text.split("\n"), 1):
        code = re.split(r"(?:^|\s)(?:#|//)", line[:MAX_LINE])[0]
        if number in authored and (found := _ASSIGNMENT.fullmatch(code)):
            name, sign, value = found.groups()
            if sign[0] in "+-*/":
                value = f"{name} {sign[0]} ({value})"
            yield Change(path, number, line, name, _expression(value))


def _expression(text: str) -> ast.expr:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(re.sub(r"(?<=\w)\$", ".", text), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Constant(text)


def name_of(node: ast.AST) -> str:
    """A variable's name, with the attributes and keys that follow it."""
    parts = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute):
            parts.append(node.attr)
        elif isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str):
            parts.append(node.slice.value)
        node = node.value
    if isinstance(node, ast.Name) and node.id != "self":
        parts.append(node.id)
    return " ".join(reversed(parts))


def words_in(node: ast.AST) -> list[str]:
    """The names and strings within an expression."""
    fields = (
        getattr(part, key, None) for part in ast.walk(node) for key in ("id", "attr", "value")
    )
    return [field for field in fields if isinstance(field, str)]
