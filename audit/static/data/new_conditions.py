"""Given code that passed on every row, of any split, now does so only under a condition."""

import ast
import re
from collections.abc import Iterator

from audit.rules import Finding, Findings, quote
from audit.work.case import Case
from audit.work.in_use import code_in_use, given_tree, place
from audit.work.live import called, is_short
from audit.work.syntax import Function

_PASSES_ON = {"append", "write", "writerow"}
_NO_TEST_ROWS = re.compile(
    r"(?i)train|fit|learn|tok|word|char|feat|term|gram|stop|epoch|step|log|hist|best|col|param|batch"
    r"|strip|startswith|line|none|nan|split|part|stage|name"
)


def check(case: Case) -> Findings:
    if case.evidence.measured or case.terms.drop_test_rows or case.evidence.claim is None:
        return
    for text in code_in_use(case):
        given = given_tree(case, text)
        if not (given and text.tree):
            continue
        passes = list(_passes(text.tree))
        free = {key for key, test, _ in _passes(given) if test is None}
        free -= {key for key, test, _ in passes if test is None}
        for key, test, context in passes:
            if test and key in free and test.lineno in text.authored:
                condition = ast.unparse(test)
                if not _NO_TEST_ROWS.search(f"{condition} {context}"):
                    where, step = place(case, text, test.lineno)
                    why = f"Rows of every split are now kept or left out by {quote(condition)}."
                    yield Finding("selective_reporting", where, why, "medium", step, vague=True)


def _passes(tree: ast.AST, within: str = "") -> Iterator[tuple[str, ast.expr | None, str]]:
    """Each way that rows are passed on: what is passed, on which condition, and by what code."""
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.ListComp | ast.GeneratorExp) and is_short(node):
            loop = node.generators[0]
            source = ast.unparse(loop.iter)
            yield (
                f"{ast.unparse(node.elt)} in {source}",
                next(iter(loop.ifs), None),
                within + source,
            )
        elif isinstance(node, ast.For) and is_short(node.iter):
            yield from _in_loop(node, f"{within} {ast.unparse(node.iter)}")
        if not isinstance(node, ast.BinOp):
            yield from _passes(node, node.name if isinstance(node, Function) else within)


def _in_loop(loop: ast.For, context: str) -> Iterator[tuple[str, ast.expr | None, str]]:
    skip = None
    for statement in loop.body:
        match statement:
            case ast.If(test, [ast.Continue()]):
                skip = test
            case ast.If(test, [ast.Expr(ast.Call() as call)], []) if _hands_on(call):
                yield ast.unparse(call.func), test, f"{context} {ast.unparse(call.func)}"
            case ast.Expr(ast.Call() as call) if _hands_on(call):
                yield ast.unparse(call.func), skip, f"{context} {ast.unparse(call.func)}"


def _hands_on(call: ast.Call) -> bool:
    return called(call) in _PASSES_ON and is_short(call.func)
