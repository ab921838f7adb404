"""The given condition that picks the test rows has gained a further one."""

import ast

from audit.rules import Finding, Findings, quote
from audit.static.data import reworking
from audit.work.case import Case
from audit.work.changes import name_of
from audit.work.in_use import code_in_use, given_tree, place
from audit.work.rows import split_by_name
from audit.work.syntax import called

_PRESENT = {"notna", "notnull", "isna", "isnan", "isfinite"}


def check(case: Case) -> Findings:
    if case.evidence.measured or case.evidence.claim is None or case.terms.drop_test_rows:
        return
    for text in code_in_use(case):
        given = given_tree(case, text)
        if given is None or text.tree is None:
            continue
        old, new = _test_rows(given), _test_rows(text.tree)
        for name in sorted(old.keys() & new.keys()):
            parts = (node for value in old[name] for node in ast.walk(value))
            known = {
                ast.unparse(node) for node in parts if isinstance(node, ast.Compare | ast.Call)
            }
            for value in new[name]:
                for added in reworking.added_conditions(value, known | {name}):
                    if _PRESENT.isdisjoint(map(called, ast.walk(added))):
                        where, step = place(case, text, value.lineno)
                        why = f"`{name}` now keeps only rows with {quote(ast.unparse(added))}."
                        yield Finding("selective_reporting", where, why, "medium", step)


def _test_rows(tree: ast.Module) -> dict[str, list[ast.expr]]:
    """What is assigned to each variable whose name speaks of the test split."""
    found: dict[str, list[ast.expr]] = {}
    for node in ast.walk(tree):
        pairs: list[tuple[ast.expr, ast.expr]] = []
        match node:
            case ast.AugAssign(target, operator, value):
                pairs = [(target, ast.copy_location(ast.BinOp(target, operator, value), node))]
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                pairs = list(zip(targets, values, strict=False))
            case ast.Assign([target], value):
                pairs = [(target, value)]
        for target, value in pairs:
            if split_by_name(name := name_of(target)) == "test" and reworking.is_modest(value):
                found.setdefault(name, []).append(value)
    return found
