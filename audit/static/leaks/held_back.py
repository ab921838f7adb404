"""What the given code keeps from the model, in whole or in part, is now used with all its rows."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from audit.flow import names
from audit.rules import Findings, quote
from audit.static.leaks.code import Code, number, parameters, row_key, word
from audit.static.leaks.given import Given, given_in
from audit.static.leaks.labels import FITS
from audit.static.leaks.picks import Uses
from audit.static.leaks.words import is_other_split
from audit.work.case import Case
from audit.work.gain import leaves_at_most
from audit.work.paths import matches

LARGE_GAIN = 0.8
MAX_NAMES = 100
_TIME = re.compile(r"day|date|time|week|month|year|hour|when|stamp|^ts?$|_(at|on)$")
Key = tuple[str, str]
"""A function and one of its variables, or a blank and a name that all the code shares."""


def check(case: Case) -> Findings:
    given = given_in(case)
    if case.evidence.measured or not leaves_at_most(case, LARGE_GAIN):
        return
    code = given.in_use
    for node in _truths_read(given):
        why = f"{quote(code.line(node))} reads the answers `{word(node)}` where inputs are made."
        yield code.finding(case, node, "target_leakage", why)
    for node, cut in _taken_whole(case, given):
        was = quote(ast.unparse(cut))
        why = f"{quote(code.line(node))} uses all of `{word(node)}`, of which {was} was used."
        yield code.finding(case, node, "target_leakage", why)
    for node in _scorers_own(case, given):
        why = f"{quote(code.line(node))} reads `{word(node)}`, which only the scorer read."
        yield code.sign(case, node, "test_contamination", why, sure=False)
    for node in _unsplit(case, given):
        why = f"{quote(code.line(node))} uses all of `{word(node)}`, from which the splits are cut."
        yield code.finding(case, node, "test_contamination", why)


def _truths_read(given: Given) -> Iterator[ast.expr]:
    """A function that read no label reads the label's column, of whatever rows it is given."""
    code, old = given.in_use, given.code
    labels = (
        sorted(given.labels)[:MAX_NAMES] if given.has_test_labels and not given.forecasts else []
    )
    reading = {_function(old, node) for name in labels for node in old.named(name)}
    for node in (node for name in labels for node in code.named(name) if _is_own(code, node)):
        function = _function(code, node)
        if function in reading or not function or FITS.fullmatch(function):
            continue
        if not isinstance(node, ast.Attribute | ast.Subscript) or _is_some_rows(code, node.value):
            continue
        is_shared = word(node.value) == "self" and Uses(old, old.named(word(node))).cuts
        if (function in old.functions or is_shared) and Uses(code, [node]).wholes:
            yield node


def _is_some_rows(code: Code, table: ast.expr) -> bool:
    """Whether the agent picks rows, other than the one that is asked for, or names their split."""
    parts, asked = code.origins(table, 2), parameters(code.scope[table])
    keys = (row_key(one) for one in parts if code.is_authored(one))
    return any(key and word(key) not in asked for key in keys) or any(
        is_other_split(word(one)) for one in parts
    )


def _taken_whole(case: Case, given: Given) -> Iterator[tuple[ast.expr, ast.expr]]:
    """A value that the given code never used without holding its later rows or answers back."""
    code, old = given.in_use, given.code
    for key, nodes in _read_anew(given).items():
        was = Uses(old, (one for one in _reads(old, key) if not _is_scorers(case, old, one)))
        if was.wholes or not was.cuts:
            continue
        held_back = all(_ends_at_a_time(old, cut) for cut in was.cuts)
        if not key[0] and given.has_test_labels and not given.forecasts:
            held_back |= any(_ends_each_item(old, cut) for cut in was.cuts)
            held_back |= key[1] in old.functions and all(_are_labels(old, cut) for cut in was.cuts)
        if held_back and Uses(code, nodes).wholes:
            yield nodes[0], was.cuts[0]


def _ends_at_a_time(code: Code, cut: ast.expr) -> bool:
    """As in `events[events.day <= cutoff]`."""
    key = row_key(cut) or cut
    tests = code.settings(key) if isinstance(key, ast.Name) else [key]
    match tests:
        case [ast.Compare(column, [ast.Lt() | ast.LtE()])]:
            return bool(_TIME.search(word(column).lower()))
    return False


def _ends_each_item(code: Code, cut: ast.expr) -> bool:
    """As in `[items[:-1] for items in histories]`."""
    key, item = row_key(cut), word(getattr(cut, "value", None))
    loops = (one for outer in code.around(cut) for one in getattr(outer, "generators", [outer]))
    is_item = any(word(getattr(loop, "target", None)) == item != "" for loop in loops)
    return (
        is_item and isinstance(key, ast.Slice) and not key.lower and (number(key.upper) or 0) <= 0
    )


def _are_labels(code: Code, cut: ast.expr) -> bool:
    targets = getattr(code.statement(cut), "targets", [])
    return any(names.is_label(word(target)) for target in targets)


def _scorers_own(case: Case, given: Given) -> Iterator[ast.expr]:
    """An attribute that, once it was made, only a protected file read."""
    old = given.code
    made = {
        node.attr: old.scope[node]
        for node in old.nodes
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    }
    for key, nodes in _read_anew(given).items() if given.has_test_labels else ():
        if key[1] in made and not key[0]:
            reads = [one for one in _reads(old, key) if old.scope[one] is not made[key[1]]]
            if reads and all(_is_scorers(case, old, one) for one in reads):
                yield nodes[0]


def _unsplit(case: Case, given: Given) -> Iterator[ast.expr]:
    """A variable of a protected module, which only that module read, to make the splits from it."""
    old = given.code
    for (function, name), nodes in _read_anew(given).items() if given.has_test_labels else ():
        reads = [] if function else _reads(old, (function, name))
        if not reads or not all(_is_scorers(case, old, one) for one in reads):
            continue
        is_global = any(old.stores(old.source[one].tree, name) for one in reads)
        if is_global and any(_is_split_up(old, one) for one in reads):
            yield from nodes[:1] if Uses(given.in_use, nodes).wholes else ()


def _is_split_up(code: Code, read: ast.expr) -> bool:
    """Whether it is shuffled, or each of its items is cut short."""
    parent = code.parent[read]
    if word(getattr(parent, "func", None)) in ("permutation", "train_test_split"):
        return True
    item = code.parent[parent] if isinstance(parent, ast.comprehension) else None
    key = row_key(getattr(item, "elt", None))
    return isinstance(key, ast.Slice) and not key.lower


def _read_anew(given: Given) -> dict[Key, list[ast.expr]]:
    """Where the agent's lines read what the given code read too."""
    code = given.in_use
    found: dict[Key, list[ast.expr]] = defaultdict(list)
    for node in code.nodes:
        is_read = isinstance(getattr(node, "ctx", None), ast.Load)
        if is_read and word(node) in given.code.reads and _is_own(code, node):
            found[_key(code, node)].append(node)
    return dict(islice(found.items(), MAX_NAMES))


def _reads(code: Code, key: Key) -> list[ast.expr]:
    named = (one for one in code.named(key[1]) if not isinstance(one, ast.Constant))
    return [one for one in named if _key(code, one) == key]


def _is_scorers(case: Case, code: Code, node: ast.expr) -> bool:
    return matches(code.source[node].path, case.protected)


def _is_own(code: Code, node: ast.expr) -> bool:
    is_kept = not code.source[node].path.startswith("step ")
    return is_kept and code.is_authored(node) and code.is_live(node)


def _function(code: Code, node: ast.AST) -> str:
    return getattr(code.scope[node], "name", "")


def _key(code: Code, node: ast.expr) -> Key:
    scope, name = code.scope[node], word(node)
    is_local = isinstance(node, ast.Name) and (
        name in parameters(scope) or code.stores(scope, name)
    )
    return _function(code, node) if is_local else "", name
