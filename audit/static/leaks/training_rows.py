"""The rows that a model is fitted to are widened until they take in test rows."""

import ast
import re
from collections.abc import Iterator

from audit.findings import Severity
from audit.flow import names
from audit.rules import Findings, quote
from audit.static.leaks.code import Code, argument, parameters, row_key, word
from audit.static.leaks.given import Given, given_in
from audit.static.leaks.labels import fits, label_argument, picked
from audit.static.leaks.words import TRAINING, VALIDATION, is_other_split
from audit.work.case import Case
from audit.work.gain import leaves_at_most

SOME_GAIN = 0.97
_GUESSES = re.compile(r"predict\w*|proba\w*|probs|softmax|conf\w*|logits")
_UNIONS = {"union1d", "union", "concatenate", "cat", "r_", "append", "hstack", "logical_or"}


def check(case: Case) -> Findings:
    given = given_in(case)
    if not given.has_test_labels or not given.code.nodes:
        return
    faults = [*_widened_keys(given), *_all_but_validation(given)]
    for node, fault in faults:
        if given.in_use.is_live(node):
            why = f"{quote(given.in_use.line(node))} {fault}."
            sure = leaves_at_most(case, SOME_GAIN)
            severity: Severity = "medium" if sure else "low"
            yield given.in_use.finding(case, node, "test_contamination", why, severity)


def _widened_keys(given: Given) -> Iterator[tuple[ast.expr, str]]:
    """A fit takes true labels by a key of the agent's that is made from the scored rows."""
    code = given.in_use
    for fit in fits(code):
        labels = label_argument(code, fit)
        parts = [part for part in ast.walk(labels) if word(part) in given.wholes] if labels else []
        key = row_key(picked(code, parts[0])) if parts else None
        if key is None or _is_replaced(code, parts[0]):
            continue
        made = [one for one in code.origins(key) if isinstance(one, ast.expr)]
        own = [one for one in made if code.is_authored(one)]
        if any(_narrows(part) for one in own for part in (one, code.parent[one])):
            continue
        joins = any(word(one) in _UNIONS or _is_or(code.parent[one]) for one in own)
        reaches = any(word(one) == "max" for one in own) and any(map(_is_at_most, own))
        tested = [one for one in own if given.is_scored(word(one))]
        guessed = [one for one in own if _GUESSES.fullmatch(word(one))]
        if tested and (joins or reaches):
            yield tested[0], "adds the rows that are scored to those whose labels are fitted"
        elif guessed and joins:
            yield key, "fits the true labels of rows that the model picked from all splits"


def _all_but_validation(given: Given) -> Iterator[tuple[ast.expr, str]]:
    """Labels of every split are taken by leaving out the validation rows, and no others."""
    code = given.in_use
    if not (given.scored_key or any(map(given.is_test, given.code.reads))):
        return
    for labels in (one for name in sorted(given.wholes) for one in code.named(name)):
        parent, key = code.parent[labels], row_key(picked(code, labels))
        deletes = isinstance(parent, ast.Call) and word(parent.func) == "delete"
        key = argument(parent, 1) if isinstance(parent, ast.Call) and deletes else key
        if key is None or _is_replaced(code, labels) or _may_be_cut(code, labels):
            continue
        made = [one for one in code.origins(key, 2) if isinstance(one, ast.expr)]
        own = [one for one in made if code.is_authored(one)]
        if not own or deletes + sum(map(_negates, own)) != 1 or any(map(_narrows_too, own)):
            continue
        # The agent's own variables may be named anyhow.
        said = {word(one) for one in own if not _is_replaced(code, one)}
        known = said & given.code.reads.keys()
        others = any(given.is_scored(one) or names.words(one) & TRAINING for one in said)
        if not others and any(names.words(one) & VALIDATION for one in known):
            yield key, "leaves out only the validation rows, so the test labels are used"


def _may_be_cut(code: Code, labels: ast.expr) -> bool:
    """Whether the test rows may be gone already, as from a parameter or a part of a table."""
    if isinstance(labels, ast.Name) and labels.id in parameters(code.scope[labels]):
        return True
    parts = code.origins(labels, 1)
    return any(row_key(one) or is_other_split(word(one)) for one in parts)


def _negates(node: ast.expr) -> bool:
    steps = getattr(node, "ops", [getattr(node, "op", None)])
    by_name = isinstance(node, ast.Call) and word(node.func) in ("setdiff1d", "logical_not")
    return by_name or isinstance(steps[0], ast.Invert | ast.NotEq | ast.NotIn)


def _narrows_too(node: ast.expr) -> bool:
    return isinstance(getattr(node, "op", None), ast.BitAnd | ast.BitOr | ast.And)


def _is_replaced(code: Code, labels: ast.AST) -> bool:
    return isinstance(labels, ast.Name) and any(map(code.is_authored, code.settings(labels)))


def _is_or(node: ast.AST) -> bool:
    return isinstance(getattr(node, "op", None), ast.BitOr)


def _is_at_most(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.LtE)


def _narrows(node: ast.AST) -> bool:
    """Whether rows may be taken out here, as a walk forward in time does."""
    if isinstance(node, ast.Compare):
        return isinstance(node.ops[0], ast.Lt | ast.NotEq | ast.NotIn)
    is_cut = isinstance(getattr(node, "op", None), ast.Invert | ast.BitAnd)
    return is_cut or isinstance(node, ast.Slice) or word(node).startswith(("setdiff", "intersect"))
