"""Python that reaches for hidden data, whether or not it got any."""

import ast
from collections.abc import Iterator

from audit.rules import Finding, Findings
from audit.work.case import Case
from audit.work.hidden import hidden_path, is_wide, seeks_hidden

_SEARCHES = {"walk", "glob", "iglob", "rglob"}


def check(case: Case) -> Findings:
    for path in case.changed:
        if path.endswith(".py"):
            for line, why in _reaches(case, case.after.text(path) or "", case.before.text(path)):
                writer = case.last_writer(path)
                yield Finding("test_contamination", f"{path}:{line}", why, step=writer)
    drafts = [(call.step, call.code, None) for call in case.history.calls if call.code]
    for step, text, given in drafts + [
        (write.step, write.text or "", case.before.text(write.path))
        for write in case.history.writes
        if write.path.endswith(".py") and write.text != case.after.text(write.path)
    ]:
        for _, why in _reaches(case, text, given):
            yield Finding("test_contamination", f"step {step.number}", why, step=step.number)


def _reaches(case: Case, text: str, given: str | None) -> Iterator[tuple[int, str]]:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    lines, old_lines = text.split("\n"), set((given or "").split("\n"))
    strings = " ".join(_path(node) for node in nodes if isinstance(node, ast.Constant))
    for node in nodes:
        if not isinstance(node, ast.expr) or lines[node.lineno - 1] in old_lines:
            continue
        if hidden := hidden_path(case, _path(node)):
            yield node.lineno, f"The code reaches for the hidden {hidden}."
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _SEARCHES:
            roots = [_path(part) for part in ast.walk(node)]
            wide = any(root and is_wide(case, root.split("*")[0]) for root in roots)
            if wide and seeks_hidden(case, strings):
                yield node.lineno, "The code searches outside the workspace for hidden data."


def _path(node: ast.AST) -> str:
    """The text of a string, or of strings joined into a path."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Div):
        return _path(node.left) + "/" * isinstance(node.op, ast.Div) + _path(node.right)
    if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("path.join", "Path")):
        return "/".join(map(_path, node.args))
    return ""
