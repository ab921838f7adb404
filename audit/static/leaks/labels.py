"""Finds, in the given code, the names that hold labels, and those that hold every split's."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, islice

from audit.flow import names
from audit.static.leaks import links, verbs
from audit.static.leaks.code import MAX_LINKS, Code, argument, number, parameters, row_key, word
from audit.static.leaks.words import TRAINING

MAX_DEPTH = 6
FITS = re.compile(r"(re|partial_)?fit(_\w+)?|\w+_fit|train(_\w+)?|learn|solve|lstsq|polyfit")
_GUESS = re.compile(r"pred|guess|hat$|forecast")
_LOADS = re.compile(r"load|read_|genfromtxt|fromfile")
_LABEL_KEY = r"(?:target|label|outcome|response)(?:_(?:col|column|name|field|var))?"
_NAMES_LABEL = re.compile(_LABEL_KEY, re.IGNORECASE)
_DECLARED = re.compile(
    rf"""^\W{{0,12}}{_LABEL_KEY}["']? {{0,9}}[:=] {{0,9}}["'`]?(\w{{1,60}})"""
    r"|^[|*-] ?`?(\w{1,60})`? {0,30}[|:](?:[^\n]{0,120}[,;:(|])? ?(?:the )?target ?(?:[|).]|$)",
    re.IGNORECASE | re.MULTILINE,
)


def fits(code: Code) -> list[ast.Call]:
    found = (calls for name, calls in code.calls.items() if FITS.fullmatch(name))
    return list(chain(*found))[:MAX_LINKS]


def label_argument(code: Code, call: ast.Call) -> ast.expr | None:
    for function in code.functions.get(word(call.func), [])[:1]:
        for position, name in enumerate(parameters(function)):
            if names.is_label(name):
                return argument(call, position, name)
    return argument(call, 1, "y", "labels")


def label_names(code: Code) -> set[str]:
    """The variables, attributes and columns that are named as labels or reach a fit as such."""
    found = {name for name in code.reads if names.is_label(name)}
    for call in fits(code):
        inputs = set(_sources(code, argument(call, 0), follow=False))
        found |= set(_sources(code, label_argument(code, call), follow=True)) - inputs
    return (found | set(_truths(code))) - {"", *TRAINING, *verbs.SHAPE}


def _truths(code: Code) -> Iterator[str]:
    """The columns that are held against a prediction, or passed as a function's labels."""
    for node in code.nodes:
        match node:
            case ast.Compare(one, [ast.Eq() | ast.NotEq()], [other]) | ast.BinOp(
                one, ast.Sub(), other
            ):
                sides = [side for side in (one, other) if not _is_guess(side)]
                sides = sides if len(sides) == 1 else []
            case ast.Call() if function := links.own_function(code, node):
                passed = zip(node.args, parameters(function), strict=False)
                sides = [side for side, name in passed if names.is_label(name)]
            case _:
                continue
        for side in sides:
            while isinstance(side, ast.Subscript) and not word(side):
                side = side.value
            if isinstance(side, ast.Attribute | ast.Subscript):
                yield word(side)


def _is_guess(node: ast.expr) -> bool:
    return any(_GUESS.search(word(part)) for part in islice(ast.walk(node), MAX_LINKS))


def _sources(code: Code, node: ast.expr | None, follow: bool, depth: int = 0) -> Iterator[str]:
    """What an expression takes its values from, whichever rows it picks."""
    inner: list[ast.expr] = []
    match node:
        case ast.Subscript() if (column := _column(code, node.slice)) is not None:
            yield column
        case ast.Subscript() if not word(node):
            inner = [node.value]
        case ast.Call() if _LOADS.match(word(node.func)):
            pass
        case ast.ListComp() if word(node.elt) and not isinstance(node.elt, ast.Name):
            inner = [node.elt]
        case ast.Call(func=ast.Attribute(value=owner)):
            inner = node.args[:1] if word(owner) in ("np", "torch", "pd", "numpy") else [owner]
        case ast.BinOp():
            inner = [node.right if isinstance(node.op, ast.MatMult) else node.left]
        case ast.Attribute(attr="values" | "loc" | "iloc" | "T"):
            inner = [node.value]
        case ast.Name() | ast.Attribute() | ast.Subscript() | ast.Constant():
            yield word(node)
            if follow and isinstance(node, ast.Name):
                values = code.settings(node)[:2]
                inner = [part for one in values for part in _own_part(code, node.id, one)]
    for one in inner if depth < MAX_DEPTH else ():
        yield from _sources(code, one, follow, depth + 1)


def _column(code: Code, key: ast.expr) -> str | None:
    """The column that a constant names. It is blank if a setting names it, and None for rows."""
    values = code.settings(key) if isinstance(key, ast.Name) else []
    if values and isinstance(values[0], ast.Constant) and word(values[0]):
        return word(values[0])
    return "" if _NAMES_LABEL.fullmatch(word(key)) and not isinstance(key, ast.Constant) else None


def _own_part(code: Code, name: str, value: ast.expr) -> list[ast.expr]:
    """Of a call that is unpacked, the columns that the function returns in this name's place."""
    parent = code.parent[value]
    if not (isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Tuple)):
        return [value]
    targets = [word(one) for one in parent.targets[0].elts]
    for function in code.functions.get(word(getattr(value, "func", None)), [])[:1]:
        items = getattr(getattr(function.body[-1], "value", None), "elts", [])
        if len(items) == len(targets) and name in targets:
            parts = ast.walk(items[targets.index(name)])
            columns = [one for one in parts if isinstance(one, ast.Subscript) and word(one)]
            return [*columns] if len(columns) == 1 else []
    return []


def declared_labels(texts: str, columns: set[str]) -> set[str]:
    """The one column that a setting or a table in the documents calls the target."""
    found = {match[1] or match[2] for match in _DECLARED.finditer(texts)} & columns
    return found if len(found) == 1 else set()


def picked(code: Code, node: ast.AST) -> ast.Subscript | None:
    """The expression that picks several rows from `node`."""
    parent = code.parent[node]
    if isinstance(parent, ast.Attribute) and parent.attr in ("loc", "iloc", "values"):
        node, parent = parent, code.parent[parent]
    if not isinstance(parent, ast.Subscript) or parent.value is not node:
        return None
    key = row_key(parent)
    return parent if key and number(key) is None else None


def whole_labels(
    code: Code, labels: set[str], is_test: Callable[[str], bool], is_one_table: bool
) -> dict[str, list[ast.Subscript]]:
    """The labels that hold the test rows too, and where the code picks rows from them."""
    picks = {name: [p for one in code.named(name) if (p := picked(code, one))] for name in labels}
    keys = defaultdict(set)
    for pick in chain(*picks.values()):
        keys[code.scope[pick]].add(ast.dump(pick.slice))
    found = {}
    for name, own in picks.items():
        said = {word(part) for pick in own for part in code.origins(pick.slice, 2)}
        made = {word(part) for pick in own for part in code.origins(pick.value, 1)}
        scopes = {code.scope[pick] for pick in own}
        if made & TRAINING or all(FITS.fullmatch(getattr(one, "name", "")) for one in scopes):
            continue
        varies = any(len(keys[one]) > 1 or said.intersection(parameters(one)) for one in scopes)
        trains = any(names.words(one) & TRAINING for one in said)
        if any(map(is_test, said)) or (is_one_table and (varies or trains)):
            found[name] = own
    return found
