"""The value of an expression that holds nothing but numbers."""

import ast
import math
import operator
import re
from collections.abc import Callable

from audit.work.syntax import called

MAX_DEPTH = 12
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    **dict.fromkeys(("float", "float32", "float64", "tensor", "array"), float),
    "sqrt": math.sqrt,
    "exp": math.exp,
    "log": math.log,
}
NOISE = re.compile(r"uniform|gauss|(standard_)?normal(variate|_)?|randn?(_like)?|random|triangular")
Lookup = Callable[[ast.expr], float | None]


def fold(node: ast.expr, lookup: Lookup, depth: int = 0) -> float | None:
    """`lookup` gives the value of a name, an attribute, an item or a call, where that is known."""
    try:
        value = _fold(node, lookup, depth + 1) if depth < MAX_DEPTH else None
    except (ArithmeticError, ValueError):
        return None
    return value if value is not None and math.isfinite(value) else None


def _fold(node: ast.expr, lookup: Lookup, depth: int) -> float | None:
    match node:
        case ast.Constant(value=bool()):
            return None
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Constant(value=str() as text):
            return float(text) if re.fullmatch(r"-?[\d.]{1,20}(e-?\d+)?", text) else None
        case ast.UnaryOp(op=ast.USub()):
            inner = fold(node.operand, lookup, depth)
            return None if inner is None else -inner
        case ast.BinOp() if type(node.op) in _OPERATORS:
            left = fold(node.left, lookup, depth)
            right = None if left is None else fold(node.right, lookup, depth)
            return None if left is None or right is None else _OPERATORS[type(node.op)](left, right)
        case ast.Call(args=[argument]) if called(node) in _FUNCTIONS:
            inner = fold(argument, lookup, depth)
            return None if inner is None else _FUNCTIONS[called(node)](inner)
    return lookup(node)
