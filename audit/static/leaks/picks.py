"""Whether a value is only ever used in part, or also with all its rows."""

import ast
from collections.abc import Iterable, Iterator
from itertools import islice

from audit.flow import names
from audit.static.leaks import links, timing, verbs
from audit.static.leaks.code import Code, number, row_key, word

MAX_STEPS = 200
_KEEPS = verbs.EACH | {"values", "items", "list", "tuple", "sorted", "sort_values", "enumerate"}
_KEEPS |= {"loc", "iloc", "T", "zip"}
_PICKS = verbs.MASKS | {"get", "delete", "difference", "setdiff1d"}


class Uses:
    """Follows a value through variables, calls and returns, until it is cut or mixed."""

    def __init__(self, code: Code, starts: Iterable[ast.expr]) -> None:
        self.code = code
        self.cuts: list[ast.expr] = []
        self.wholes: list[ast.expr] = []
        pending, seen = list(starts), set[ast.AST]()
        while pending and len(seen) < MAX_STEPS:
            if (node := pending.pop()) not in seen and not self._only_picks(node):
                seen.add(node)
                pending += self._next(node)

    def _next(self, node: ast.expr) -> Iterator[ast.expr]:
        code = self.code
        parent = code.parent[node]
        parent = code.parent[parent] if isinstance(parent, ast.keyword) else parent
        match parent:
            case ast.Subscript(ctx=ast.Store()) | ast.FormattedValue():
                pass
            case ast.Subscript() if row_key(parent) and not self._is_cell(parent):
                self.cuts.append(parent)
            case ast.Call(func) if func is node:
                yield parent
            case ast.Call() if function := links.own_function(code, parent):
                yield from links.parameter(code, parent, node, function)
            case ast.Attribute() | ast.Call():
                name = word(getattr(parent, "func", parent))
                if name in _PICKS or timing.LAGS.fullmatch(name):
                    self.cuts.append(parent)
                elif name in _KEEPS:
                    yield parent
                elif name not in verbs.SHAPE:
                    self.wholes.append(node)
            case ast.BinOp(one, ast.Mult() | ast.BitAnd(), other) if number(one) is number(other):
                self.cuts.append(parent)
            case ast.Subscript() | ast.Compare() | ast.UnaryOp() | ast.BinOp():
                yield parent
            case ast.Assign(targets=[ast.Name(name)]) if names.is_label(name):
                self.cuts.append(node)
            case ast.Assign(targets=[ast.Name() | ast.Attribute() as target]):
                yield from links.after_store(code, target)
            case ast.Return():
                yield from links.callers(code, node)
            case ast.Tuple() if _is_unpacked(code.parent[parent]):
                is_returned = isinstance(code.parent[parent], ast.Return)
                for value in links.callers(code, node) if is_returned else [parent]:
                    yield from links.unpacked(code, value, parent.elts.index(node))
            case ast.comprehension() | ast.For() if cut := self._cut_in_loop(parent):
                self.cuts.append(cut)
            case _:
                self.wholes.append(node)

    def _is_cell(self, pick: ast.Subscript) -> bool:
        """Whether the agent takes the first letters of a text, which leaves out no row."""
        joined = self.code.parent[pick]
        parts = [getattr(joined, side, None) for side in ("left", "right")]
        return any(isinstance(part, ast.Constant) and word(part) for part in parts)

    def _only_picks(self, node: ast.AST) -> bool:
        """Whether it stands in the key that picks rows of something."""
        for outer in self.code.around(node):
            if isinstance(outer, ast.Subscript) and outer.slice is node:
                return word(outer.value) not in ("c_", "r_")
            node = outer
        return False

    def _cut_in_loop(self, loop: ast.comprehension | ast.For) -> ast.expr | None:
        """The test that items must pass, or the part that is taken of each."""
        whole = self.code.parent[loop] if isinstance(loop, ast.comprehension) else loop
        body = list(islice(ast.walk(whole), MAX_STEPS))
        tests = [*getattr(loop, "ifs", ()), *(one.test for one in body if isinstance(one, ast.If))]
        picks = (one for one in body if isinstance(one, ast.Subscript) and row_key(one))
        items = set(map(word, ast.walk(loop.target))) - {""}
        parts = [one for one in picks if word(one.value) in items and type(one.ctx) is ast.Load]
        return next(iter([*tests, *parts]), None)


def _is_unpacked(statement: ast.AST) -> bool:
    targets = getattr(statement, "targets", ())
    return isinstance(statement, ast.Return) or any(type(one) is ast.Tuple for one in targets)
