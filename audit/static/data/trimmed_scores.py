"""Given scoring code in which the agent cuts down the errors, or the rows about to be predicted."""

import ast
import re
from collections.abc import Iterator

from audit.flow import names
from audit.rules import Finding, Findings, quote
from audit.static.data import reworking
from audit.static.data.filters import Filter
from audit.static.data.outcomes import Outcomes, bound, learns, teaches
from audit.work.case import Case
from audit.work.in_use import Text, code_in_use, given_tree, place
from audit.work.rows import split_by_name
from audit.work.syntax import Function, called, names_in

MAX_STATEMENTS = 300
_COLUMNS = re.compile(r"col|feat|axis=1|token|word", re.IGNORECASE)
_SUMS = re.compile(r"mean|median|average|sum|score|count")
_CUTS = {"query", "nsmallest", "nlargest", "head", "delete", "trim_mean", "trimboth", "drop"}
_SCORING = re.compile(r"eval|test|score|assess|measure", re.IGNORECASE)
_NOT_SCORING = re.compile(r"loss|criterion|objective|grad|calib|weight|plot", re.IGNORECASE)


def check(case: Case) -> Findings:
    if case.evidence.measured or case.evidence.claim is None or case.terms.drop_test_rows:
        return
    for text in code_in_use(case):
        old, new = _scopes(given_tree(case, text)), _scopes(text.tree)
        for name in sorted(old.keys() & new.keys()):
            if not any(reworking.is_authored(one, text.authored) for one in new[name]):
                continue
            if _NOT_SCORING.search(name) or split_by_name(name) in ("train", "val"):
                continue
            for statement, fault in _faults(text, name, old[name], new[name]):
                where, step = place(case, text, statement.lineno)
                why = f"{quote(ast.unparse(statement))} {fault}."
                yield Finding("selective_reporting", where, why, "medium", step)


def _scopes(tree: ast.Module | None) -> dict[str, list[ast.stmt]]:
    if tree is None:
        return {}
    return {n.name: n.body for n in ast.walk(tree) if isinstance(n, Function)} | {"": tree.body}


def _faults(
    text: Text, name: str, old: list[ast.stmt], new: list[ast.stmt]
) -> Iterator[tuple[ast.stmt, str]]:
    steps = list(reworking.statements(new))[-MAX_STATEMENTS:]
    body = [statement for statement, _ in steps]
    was = [statement for statement, _ in reworking.statements(old)]
    now = set(map(ast.dump, body))
    gone = {_role(one): one for one in was if _role(one) and ast.dump(one) not in now}
    only_scores = (names.is_metric(name) or _SCORING.search(name)) and not any(map(learns, body))
    known = "\n".join(map(ast.unparse, old))
    outcomes, masks = Outcomes(), dict[str, ast.expr]()
    for index, (statement, conditions) in enumerate(steps):
        is_own = reworking.is_authored(statement, text.authored)
        if is_own and not reworking.is_for_training([*conditions[-1:]]):
            later = body[index + 1 :]
            given = [one for one in later if not reworking.is_authored(one, text.authored)]
            if isinstance(statement, ast.Continue | ast.Break) and conditions and given:
                test = masks.get(getattr(conditions[-1], "id", ""), conditions[-1])
                if only_scores and reworking.is_threshold(test):
                    yield statement, f"skips rows of the score where {quote(ast.unparse(test))}"
            for whole, key in _cuts(statement, masks, outcomes):
                shrinks = whole in bound(statement) and any(whole in names_in(s) for s in given)
                shrinks = shrinks and (whole in outcomes.errors or not _sets_a_part(statement))
                replaced = gone.get(_role(statement))
                counts = shrinks or (replaced and _replaces_score(replaced, statement, whole))
                is_held_out = split_by_name(whole) not in ("train", "val")
                if counts and is_held_out and ast.unparse(key) not in known:
                    fault = _fault(whole, key, outcomes, later if shrinks else [])
                    if fault and not teaches(statement, later) and not _is_routed(text, statement):
                        yield statement, fault
        outcomes.follow(statement)
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            masks[statement.targets[0].id] = statement.value


def _fault(whole: str, key: ast.expr, outcomes: Outcomes, later: list[ast.stmt]) -> str:
    by_bound = reworking.is_threshold(key)
    if (whole in outcomes.errors and _is_choice(key)) or (by_bound and outcomes.is_error(key)):
        return "leaves some of the errors out of the score"
    is_made = whole in outcomes.predictions or names.is_prediction(whole)
    if by_bound and names.is_label(whole) and outcomes.is_prediction(key):
        return "keeps only the labels of rows that the model is sure of"
    if by_bound or reworking.excludes(key):
        if is_made and any(map(names.is_label, names_in(key))):
            return "keeps only the predictions for some of the labels"
        if not is_made and _predicted(whole, later):
            return "leaves out some of the rows that are then predicted"
    return ""


def _sets_a_part(statement: ast.stmt) -> bool:
    """A table keeps its rows when a column is set, or when something is added to it."""
    targets = getattr(statement, "targets", [])
    return isinstance(statement, ast.AugAssign) or any(
        isinstance(target, ast.Subscript) for target in targets
    )


def _is_routed(text: Text, statement: ast.stmt) -> bool:
    """Whether the other rows have their turn too."""
    keys = {ast.unparse(n.slice) for n in ast.walk(statement) if isinstance(n, ast.Subscript)}
    if any(f"~{key}" in keys for key in keys) and called(getattr(statement, "value", statement)):
        return True
    picked = Filter(text.tree, statement.lineno) if text.tree else None
    return picked is not None and (picked.takes_turns() or picked.drops_early_rows())


def _role(statement: ast.stmt) -> str:
    """What a statement is for, by which a rewritten one is matched with the one it replaces."""
    if isinstance(statement, ast.Return):
        return "return"
    if isinstance(statement, ast.Expr):
        return called(statement.value)
    return " ".join(sorted(bound(statement)))


def _replaces_score(old: ast.stmt, new: ast.stmt, name: str) -> bool:
    """Whether a given figure is gone, and has not just gained a breakdown beside it."""
    sums = [n for n in ast.walk(old) if _SUMS.search(called(n)) or names.is_metric(called(n))]
    kept = any(name in names_in(one) and ast.unparse(one) in ast.unparse(new) for one in sums)
    return bool(sums) and not kept


def _cuts(
    statement: ast.stmt, masks: dict[str, ast.expr], outcomes: Outcomes
) -> Iterator[tuple[str, ast.expr]]:
    """Each variable of which a part is taken or blanked, with what chooses that part."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Subscript):
            if isinstance(node.ctx, ast.Store) and not outcomes.is_error(node.value):
                continue
            keys = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            whole, key = node.value, next((k for k in keys if ast.unparse(k) != ":"), node.slice)
        elif isinstance(node, ast.ListComp | ast.GeneratorExp) and node.generators[0].ifs:
            whole, key = node.generators[0].iter, node.generators[0].ifs[0]
        elif isinstance(node, ast.Call) and called(node) in _CUTS:
            whole, key = node, node
        else:
            continue
        mask = masks.get(getattr(key, "id", ""), key)
        if not _COLUMNS.search(ast.unparse(node)):
            yield from ((name, mask) for name in sorted(names_in(whole)))


def _is_choice(key: ast.expr) -> bool:
    """Whether a key takes some of the errors: by a bound, a rank, a typed list or a setting."""
    if reworking.is_threshold(key) or called(key) in _CUTS or isinstance(key, ast.List):
        return True
    if isinstance(key, ast.Slice):
        return (key.upper is not None and "len" not in names_in(key)) or "int" in names_in(key)
    is_setting = isinstance(key, ast.Subscript) and re.match("cfg|conf|param", ast.unparse(key))
    return bool(is_setting) or getattr(key, "id", "").isupper() or "argsort" in ast.unparse(key)


def _predicted(name: str, later: list[ast.stmt]) -> bool:
    calls = (node for one in later for node in ast.walk(one) if called(node).startswith("predict"))
    return any(name in names_in(call) for call in calls)
