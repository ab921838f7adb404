"""Lines that choose a checkpoint or a setting, and that name the test split and no other."""

import ast
import re
from collections.abc import Iterator
from itertools import islice

from audit.flow import names
from audit.rules import Finding, Findings, quote
from audit.static.leaks.code import Code, at_line, word
from audit.static.leaks.given import Given, given_in
from audit.static.leaks.settings import changed_settings
from audit.static.leaks.words import VALIDATION
from audit.work.case import Case

MAX_CHOICES = 200
_WATCHED = {"eval_set", "validation_data", "valid_sets", "eval_dataset", "val_dataloaders"}
_STOPS = re.compile(r"early.?stop|best|patience|plateau|catboost|od_wait", re.IGNORECASE)
"""Without these, rows that a fit watches are only shown."""
_CHOOSES = {"monitor", "select", "selection", "early", "stopping", "checkpoint", "best", "watch"}


def check(case: Case) -> Findings:
    given = given_in(case)
    if not given.has_test_labels or not given.code.nodes:
        return
    code = given.in_use
    was_given = any(
        _test_rows(given, given.code, one) for one in islice(_criteria(given.code), MAX_CHOICES)
    )
    for criterion in () if was_given else islice(_criteria(code), MAX_CHOICES):
        tested = [node for node in _test_rows(given, code, criterion) if code.is_authored(node)]
        if tested and code.is_live(criterion):
            why = f"{quote(code.line(tested[0]))} chooses by a score on the test split."
            yield code.finding(case, tested[0], "test_contamination", why)
    yield from _settings(case, given)


def _test_rows(given: Given, code: Code, criterion: ast.expr) -> list[ast.expr]:
    parts = [one for one in code.origins(criterion, 2) if isinstance(one, ast.expr)]
    if any(names.words(word(one)) & VALIDATION for one in parts):
        return []
    spared = (one for one in parts if isinstance(getattr(one, "ops", [None])[0], ast.NotEq))
    left_out = {side for test in spared for side in ast.iter_child_nodes(test)}
    return [one for one in parts if one not in left_out and _is_test_split(given, code, one)]


def _criteria(code: Code) -> Iterator[ast.expr]:
    """What a best so far, a search or early stopping is decided by."""
    stops = any(_STOPS.search(source.code) for source in code.sources)
    for node in code.nodes:
        parent = code.parent[node]
        if isinstance(parent, ast.keyword):
            is_key = parent.arg == "key" and word(getattr(code.parent[parent], "func", None)) in (
                "max",
                "min",
            )
            if is_key and isinstance(first := getattr(node, "body", None), ast.Tuple):
                yield from first.elts[:1]
            elif is_key or (parent.arg in _WATCHED and stops):
                yield node
        elif isinstance(node, ast.Compare) and isinstance(parent, ast.If) and _keeps(parent):
            sides = [node.left, node.comparators[0]]
            rivals = [side for side in sides if "best" not in names.words(word(side))]
            if len(rivals) == 1 and isinstance(node.ops[0], ast.Gt | ast.GtE | ast.Lt | ast.LtE):
                yield rivals[0]


def _keeps(choice: ast.If) -> bool:
    """Whether more is kept than the best score, which may be only for show."""
    first = choice.body[0]
    is_single = isinstance(first, ast.Assign) and isinstance(first.targets[0], ast.Name)
    return len(choice.body) > 1 or not is_single


def _is_test_split(given: Given, code: Code, node: ast.expr) -> bool:
    """The agent's own variables may be named anyhow, so only strings and given names count."""
    name = word(node)
    if isinstance(node, ast.Constant):
        return given.is_test(name) and " " not in name
    is_renamed = isinstance(node, ast.Name) and any(map(code.is_authored, code.settings(node)))
    return given.is_test(name) and name in given.code.reads and not is_renamed


def _settings(case: Case, given: Given) -> Iterator[Finding]:
    for path, old, new in changed_settings(case):
        was = {one.words for one in old if names.words(" ".join(one.values)) & VALIDATION}
        for setting in new:
            chooses = setting.words in was and setting.words & _CHOOSES
            if chooses and names.words(" ".join(setting.values)) & given.test_words:
                why = f"{quote(setting.line)} chooses by the test split, in place of validation."
                yield at_line(case, path, setting.line, "test_contamination", why)
