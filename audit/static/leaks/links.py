"""Where a value goes next when it is stored, passed or returned."""

import ast
from collections.abc import Iterator

from audit.static.leaks.code import MAX_LINKS, Code, parameters, word
from audit.work.syntax import Function


def variable(code: Code, scope: ast.AST, name: str, line: int) -> Iterator[ast.expr]:
    """The reads of a variable, until some of its rows are overwritten."""
    for use in code.uses(scope, name, line):
        parent = code.parent[use]
        if isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store):
            if parent.value is use and _blanks(code, parent):
                return
        elif isinstance(parent, ast.Attribute) and parent.attr.endswith("_"):
            return
        yield use
    if isinstance(scope, ast.Module) and len(code.stores(scope, name)) == 1:
        yield from code.global_uses(scope, name)


def _blanks(code: Code, target: ast.Subscript) -> bool:
    is_column = isinstance(target.slice, ast.JoinedStr | ast.Tuple) or bool(word(target))
    blank = isinstance(getattr(code.parent[target], "value", None), ast.Constant | ast.UnaryOp)
    return blank if isinstance(target.slice, ast.Tuple) else not is_column


def after_store(code: Code, target: ast.expr) -> Iterator[ast.expr]:
    """The reads of whatever was written to."""
    while isinstance(target, ast.Subscript | ast.Starred) or word(target) in ("loc", "iloc"):
        if not isinstance(target, ast.Subscript | ast.Starred | ast.Attribute):
            break
        target = target.value
    if isinstance(target, ast.Tuple):
        for part in target.elts:
            yield from after_store(code, part)
    elif isinstance(target, ast.Attribute):
        reads = code.named(target.attr)
        yield from (one for one in reads if isinstance(one, ast.Attribute))
    elif isinstance(target, ast.Name):
        statement = code.statement(target)
        inside = isinstance(statement, ast.For) or isinstance(
            code.parent[target], ast.comprehension
        )
        line = statement.lineno if inside else (statement.end_lineno or 0) + 1
        yield from variable(code, code.scope[target], target.id, line)


def own_function(code: Code, call: ast.Call) -> Function | None:
    """The function that is called, if the code defines just one of that name."""
    found = code.functions.get(word(call.func), [])
    owner = word(getattr(call.func, "value", None))
    if not found or owner in ("np", "pd", "torch", "linalg"):
        return None
    is_method = isinstance(code.parent[found[-1]], ast.ClassDef)
    by_module = isinstance(call.func, ast.Name) or code.source[found[-1]].path.endswith(
        f"{owner}.py" if owner else "\0"
    )
    return found[-1] if is_method != by_module else None


def parameter(code: Code, call: ast.Call, node: ast.AST, function: Function) -> Iterator[ast.expr]:
    """The reads of the parameter that `node` is passed as."""
    bound: dict[ast.AST, str] = dict(zip(call.args, parameters(function), strict=False))
    bound |= {one.value: one.arg or "" for one in call.keywords}
    return variable(code, function, bound.get(node, ""), function.lineno)


def callers(code: Code, node: ast.AST) -> list[ast.Call]:
    function = code.scope[node]
    return code.calls[function.name][:MAX_LINKS] if isinstance(function, Function) else []


def unpacked(code: Code, value: ast.AST, position: int) -> Iterator[ast.expr]:
    """The reads of one item of a tuple that is assigned to several names."""
    parent = code.parent[value]
    target = parent.targets[0] if isinstance(parent, ast.Assign) else None
    if isinstance(target, ast.Tuple) and position < len(target.elts):
        yield from after_store(code, target.elts[position])
