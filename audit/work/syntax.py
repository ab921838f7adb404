"""Small questions about a node of Python syntax."""

import ast
from itertools import islice

Function = ast.FunctionDef | ast.AsyncFunctionDef


def called(node: ast.AST) -> str:
    """The last name of what a call calls, and nothing for any other node."""
    return last_name(node.func) if isinstance(node, ast.Call) else ""


def last_name(node: ast.AST) -> str:
    """The name of a variable or an attribute, and nothing for any other node."""
    return getattr(node, "attr", "") or getattr(node, "id", "")


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def has_at_most(node: ast.AST, parts: int) -> bool:
    """Stops counting at the limit, so a huge tree costs no more than a small one."""
    return next(islice(ast.walk(node), parts, None), None) is None


def is_product(node: ast.AST) -> bool:
    """Whether it is `a @ b`."""
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult)
