"""The least value that a lag can take, by the constants, loops and settings that it comes from."""

import ast
import re

from audit.static.leaks.code import Code, argument, number, word

MAX_DEPTH = 6
_SETTING = re.compile(r"""^\W{0,12}(\w{1,40})["']? {0,9}[:=][ \[]{0,9}(\d{1,6})\b""", re.MULTILINE)


class Amounts:
    def __init__(self, code: Code, settings: str = "") -> None:
        self.code = code
        self.settings = {name: float(value) for name, value in _SETTING.findall(settings)}

    def least(self, node: ast.expr | None, unknown: float) -> float:
        found = self.known(node)
        return float(unknown) if found is None else found

    def known(self, node: ast.expr | None, depth: int = 0) -> float | None:
        if node is None or depth > MAX_DEPTH:
            return None
        match node:
            case ast.Name():
                return self.known(self._value(node), depth + 1)
            case ast.Call() if word(node.func) in ("range", "arange"):
                if len(node.args) == 1:
                    return 0
                is_rising = (number(argument(node, 2)) or 1) > 0
                return self.known(argument(node, 0), depth + 1) if is_rising else None
            case ast.Call(args=[key]) if word(node.func) in ("int", "get", "getint"):
                return self.settings.get(word(key))
            case ast.Subscript():
                return self.settings.get(word(node))
            case ast.List(parts) | ast.Tuple(parts):
                sizes = [size for size in map(number, parts) if size is not None]
                return min(sizes) if sizes and len(sizes) == len(parts) else None
            case ast.BinOp(left, ast.Add() | ast.Mult() as op, right):
                one, other = self.known(left, depth + 1), self.known(right, depth + 1)
                if one is None or other is None:
                    return None
                return one + other if isinstance(op, ast.Add) else one * other
        return number(node)

    def _value(self, variable: ast.Name) -> ast.expr | None:
        around = self.code.around(variable)
        loops = (loop for outer in around for loop in getattr(outer, "generators", ()))
        values = [loop.iter for loop in loops if word(loop.target) == variable.id]
        found = values[:1] or self.code.settings(variable)
        return found[0] if len(found) == 1 else None
