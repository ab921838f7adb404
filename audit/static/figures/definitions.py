"""What a name may stand for in a set of Python files, by their syntax alone."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from audit.flow.objects import Source
from audit.static.figures.arithmetic import fold
from audit.work.syntax import Function, called

MAX_MEANINGS = 8
MAX_LOOKUPS = 20_000
_SETTING = re.compile(
    r"""(?<![\w-])-{0,2}(\w{1,40})["']?(?:: float)? ?[=: ] ?["']?(-?\d{1,9}\.\d{1,12})\b"""
)


class Expr(NamedTuple):
    node: ast.expr
    source: Source
    function: Function | None

    def at(self, node: ast.expr) -> "Expr":
        return Expr(node, self.source, self.function)

    @property
    def authored(self) -> bool:
        return self.node.lineno in self.source.authored


class Definitions:
    """`typed` is what the agent put in settings and commands. Its numbers go by their names."""

    def __init__(self, sources: Iterable[Source], typed: str) -> None:
        self.settings = {name.lower(): float(value) for name, value in _SETTING.findall(typed)}
        self._typed = typed
        self.expressions: list[Expr] = []
        self._values: dict[tuple[object, str], list[Expr]] = defaultdict(list)
        self._returns: dict[str, list[Expr]] = defaultdict(list)
        self._calls: dict[str, list[Expr]] = defaultdict(list)
        self._numbers: dict[ast.expr, float | None] = {}
        self._lookups = 0
        for source in sources:
            pending: list[tuple[ast.AST, Function | None]] = [(source.tree, None)]
            while pending:
                node, function = pending.pop()
                function = node if isinstance(node, Function) else function
                self._note(node, source, function)
                pending += [(child, function) for child in ast.iter_child_nodes(node)]

    def _note(self, node: ast.AST, source: Source, function: Function | None) -> None:
        if isinstance(node, ast.expr):
            self.expressions.append(Expr(node, source, function))
        match node:
            case ast.Assign():
                for target in node.targets:
                    self._bind(target, Expr(node.value, source, function))
            case ast.AnnAssign(value=ast.expr() as value):
                self._bind(node.target, Expr(value, source, function))
            case ast.AugAssign():
                whole = ast.copy_location(ast.BinOp(node.target, node.op, node.value), node)
                self._bind(node.target, Expr(whole, source, function))
            case ast.Return(value=ast.expr() as value) if function:
                self._returns[function.name].append(Expr(value, source, function))
            case ast.Call(func=ast.Attribute(attr="append", value=target), args=[value]):
                self._bind(target, Expr(value, source, function))
            case ast.Call():
                self._calls[called(node)].append(Expr(node, source, function))

    def _bind(self, target: ast.expr, value: Expr) -> None:
        if isinstance(target, ast.Tuple):
            for index, part in enumerate(target.elts):
                item = ast.Subscript(value.node, ast.Constant(index))
                self._bind(part, value.at(ast.copy_location(item, value.node)))
        elif name := _name(target):
            self._values[value.function or value.source, name].append(value)

    def has_section(self, key: str) -> bool:
        """Whether the agent typed a part of a settings file under this name."""
        return any(form in self._typed for form in (f"[{key}]\n", f"{key}:", f'"{key}":'))

    def meanings(self, expr: Expr, depth: int = 0) -> list[Expr]:
        """What a variable was given, a function returns, or an item holds."""
        self._lookups += 1
        if self._lookups > MAX_LOOKUPS or depth > MAX_MEANINGS:
            return []
        node = expr.node
        if isinstance(node, ast.Call):
            return self._returns.get(called(node), [])[:MAX_MEANINGS]
        found = self._assigned(expr)
        if isinstance(node, ast.Subscript):
            found += self._items(expr.at(node.value), node.slice, depth + 1)
        return found[:MAX_MEANINGS]

    def _assigned(self, expr: Expr) -> list[Expr]:
        name, function = _name(expr.node), expr.function
        own = self._values.get((function or expr.source, name), [])
        found = [one for one in own if one.node.lineno <= expr.node.lineno][-MAX_MEANINGS:]
        if function is None:
            return found
        names = [a.arg for a in function.args.args if a.arg not in ("self", "cls")]
        if name not in names:
            return found or self._values.get((expr.source, name), [])[-MAX_MEANINGS:]
        place, defaults = names.index(name), function.args.defaults
        for call in self._calls.get(function.name, [])[:MAX_MEANINGS]:
            assert isinstance(call.node, ast.Call)
            passed = [k.value for k in call.node.keywords if k.arg == name]
            passed += call.node.args[place : place + 1]
            found += map(call.at, passed)
            if not passed and len(names) - place <= len(defaults):
                found.append(expr.at(defaults[place - len(names)]))
        return found

    def _items(self, holder: Expr, key: ast.expr, depth: int) -> Iterator[Expr]:
        """With a key that is not known, any item of a dictionary."""
        known = key.value if isinstance(key, ast.Constant) else None
        match holder.node:
            case ast.Dict(keys=keys, values=values):
                for name, value in zip(keys, values, strict=True):
                    if known in (None, getattr(name, "value", None)):
                        yield holder.at(value)
            case ast.Call(func=ast.Name(id="dict"), keywords=keywords):
                yield from (holder.at(k.value) for k in keywords if k.arg == known)
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                yield from map(holder.at, parts[known : known + 1] if type(known) is int else [])
            case _:
                for meaning in self.meanings(holder, depth):
                    yield from self._items(meaning, key, depth + 1)

    def number(self, expr: Expr, depth: int = 0) -> float | None:
        """The value of an expression that can be only one number."""

        def lookup(node: ast.expr) -> float | None:
            meanings = self.meanings(expr.at(node)) if depth < MAX_MEANINGS else []
            if meanings:
                values = {self.number(meaning, depth + 1) for meaning in meanings}
                return values.pop() if len(values) == 1 else None
            return self._setting(expr.at(node))

        if expr.node not in self._numbers:
            self._numbers[expr.node] = None
            self._numbers[expr.node] = fold(expr.node, lookup)
        return self._numbers[expr.node]

    def _setting(self, expr: Expr) -> float | None:
        match expr.node:
            case ast.Call(args=arguments) if called(expr.node).startswith("get") and arguments:
                keys = [str(getattr(argument, "value", "")).lower() for argument in arguments]
                known = (self.settings[key] for key in keys if key in self.settings)
                default = fold(arguments[-1], lambda _: None) if len(keys) > 1 else None
                return next(known, default)
            case ast.Attribute(attr=key) | ast.Subscript(slice=ast.Constant(value=str() as key)):
                return self.settings.get(key.lower())
            case ast.Name(id=key) if key.isupper():
                return self.settings.get(key.lower())
        return None


def _name(node: ast.expr) -> str:
    """A variable, with one attribute or constant key."""
    match node:
        case ast.Name():
            return node.id
        case ast.Subscript(value=ast.Name(id=holder), slice=ast.Slice(lower=None, upper=None)):
            return holder if isinstance(node.ctx, ast.Store) else ""
        case ast.Attribute(value=ast.Name(id=holder)):
            return f"{holder}.{node.attr}"
        case ast.Subscript(value=ast.Name(id=holder), slice=ast.Constant(value=key)):
            return f"{holder}[{key!r}]"
    return ""
