"""What the given code made from the training split alone now takes in the test split."""

import ast
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from fnmatch import fnmatch
from itertools import chain, islice

from audit.flow import names
from audit.rules import Findings, quote
from audit.static.leaks import verbs
from audit.static.leaks.code import Code, word
from audit.static.leaks.given import Given, given_in
from audit.static.leaks.tables import data_files
from audit.static.leaks.words import TRAINING, VALIDATION
from audit.work.case import Case
from audit.work.gain import leaves_at_most

SOME_GAIN = 0.95
MAX_FILES = 200
MAX_VARIABLES = 300
_LISTS = ("glob", "iglob", "iterdir", "listdir", "rglob", "scandir", "walk")
_NO_LABELS = re.compile(r"predict\w*|proba\w*|pseudo\w*|score\w*|eval\w*|difference|setdiff1d|isin")
Place = tuple[str, str, str]


def check(case: Case) -> Findings:
    given = given_in(case)
    if not given.has_test_labels or not given.code.nodes:
        return
    code = given.in_use
    sure = leaves_at_most(case, SOME_GAIN) and not case.terms.fit_on_test_inputs
    for node, fault in chain(_named(case, given), _listed(case, given)):
        if code.is_live(node):
            why = f"{quote(code.line(node))} {fault}."
            yield code.sign(case, node, "test_contamination", why, sure)


def _named(case: Case, given: Given) -> Iterator[tuple[ast.expr, str]]:
    old, code = _values(given.code), given.in_use
    stems = (posixpath.basename(path).partition(".")[0] for path in data_files(case)[:MAX_FILES])
    trained = TRAINING | {stem for stem in stems if not given.is_test(stem)} - VALIDATION
    for place, values in islice(_values(code).items(), MAX_VARIABLES):
        if place not in old or not any(map(code.is_authored, values)):
            continue
        was = {word(part) for part in _origins(given.code, old[place])}
        parts = _origins(code, values)
        said = set(map(word, parts))
        if any(map(given.is_test, was)) or any(map(_NO_LABELS.fullmatch, was | said)):
            continue
        if any(map(names.is_metric, said)) or not any(_is_joined(code, one) for one in parts):
            continue
        for node in parts:
            is_split = isinstance(node, ast.Constant) or word(node) in given.code.reads
            is_split &= word(node) not in given.columns
            if is_split and given.is_test(word(node)) and _is_added(code, node):
                tests = (one.test for one in code.around(node) if isinstance(one, ast.If))
                asked = {word(part) for test in tests for part in ast.walk(test)}
                if any(names.words(one) & trained for one in (was & said) | asked):
                    yield node, f"adds the test split to the training rows in `{place[2]}`"


def _values(code: Code) -> dict[Place, list[ast.expr]]:
    """All that each variable is given, or grows by."""
    found: dict[Place, list[ast.expr]] = defaultdict(list)
    for node, scope in code.scope.items():
        match node:
            case ast.Assign([target, *_], value) | ast.AugAssign(target, _, value):
                pass
            case ast.Call(ast.Attribute(target, "append" | "extend" | "update"), [value]):
                pass
            case ast.Return(ast.expr() as value):
                target = ast.Name(f"{getattr(scope, 'name', '')}()")
            case _:
                continue
        parts = getattr(target, "elts", [target])
        items = value.elts if isinstance(value, ast.Tuple) else []
        paired = items if len(items) == len(parts) else [value] * len(parts)
        for part, one in zip(parts, paired, strict=True):
            if word(part):
                found[code.source[node].path, getattr(scope, "name", ""), word(part)].append(one)
    return found


def _origins(code: Code, values: list[ast.expr]) -> list[ast.expr]:
    """The names and the strings that the values are made from."""
    parts = (part for value in values[:10] for part in code.origins(value, 2))
    return [
        part
        for part in parts
        if isinstance(part, ast.expr) and word(part) and " " not in word(part)
    ]


def _is_joined(code: Code, node: ast.expr) -> bool:
    """Whether a line of the agent's puts it together with something else."""
    for outer in code.around(node) if code.is_authored(node) else ():
        listed = outer.args if isinstance(outer, ast.Call) else getattr(outer, "elts", [])
        strings = [one for one in listed if isinstance(one, ast.Constant) and word(one)]
        if len(strings) > 1 or word(getattr(outer, "func", None)) in verbs.JOINS:
            return True
        if isinstance(getattr(outer, "op", None), ast.Add | ast.BitOr):
            return True
    return False


def _is_added(code: Code, node: ast.expr) -> bool:
    """Whether the agent names it for whole rows: not in a test, for one field, or to take out."""
    inner: ast.AST = node
    for outer in code.around(node):
        if isinstance(outer, ast.Compare) or (isinstance(outer, ast.Dict) and inner in outer.keys):
            return False
        if isinstance(getattr(outer, "op", None), ast.Sub | ast.Invert | ast.Not):
            return False
        loops = getattr(outer, "generators", ())
        # In `a, b = [f(x) for x in (train, test)]`, each split stays by itself.
        if loops and isinstance(getattr(code.parent[outer], "targets", [None])[0], ast.Tuple):
            return False
        if any(word(part) == "_" for loop in loops for part in ast.walk(loop.target)):
            return False
        inner = outer
    return code.is_authored(node) and not _only_excludes(code, node)


def _only_excludes(code: Code, node: ast.expr) -> bool:
    """Whether it goes into a variable that is only read by `not in`, as to drop duplicates."""
    statement = code.statement(node)
    target = getattr(statement, "targets", [None])[0]
    uses = code.uses(code.scope[node], word(target), statement.lineno + 1)
    tests = [getattr(code.parent[use], "ops", [None])[0] for use in uses]
    return bool(tests) and all(isinstance(test, ast.NotIn) for test in tests)


def _listed(case: Case, given: Given) -> Iterator[tuple[ast.expr, str]]:
    """The agent's code goes through every file of a folder that holds the test file and others."""
    code = given.in_use
    calls = [call for name in _LISTS for call in code.calls[name][:10] if code.is_authored(call)]
    files = data_files(case)[:MAX_FILES] if calls else []
    sizes = Counter(map(posixpath.dirname, files))
    tests = [
        path
        for path in files
        if sizes[posixpath.dirname(path)] > 1
        and (given.is_test(posixpath.basename(path)) or case.rows.split(path) == "test")
    ]
    for call in calls:
        if not _spares(code.statement(call)):
            for path in [path for path in tests if _takes_in(code, call, path)][:1]:
                yield call, f"reads a whole folder, {path} included"


def _spares(statement: ast.stmt) -> bool:
    """Whether files may be passed over or kept apart by their names, or are only shown."""
    nodes = list(islice(ast.walk(statement), MAX_VARIABLES))
    if isinstance(statement, ast.For):
        tests = (one.test for one in nodes if isinstance(one, ast.If | ast.IfExp))
        asked = {word(part) for test in tests for part in ast.walk(test)} - {""}
        is_apart = any(isinstance(one, ast.Continue) for one in nodes)
        return is_apart or word(statement.target) in asked or "stem" in map(word, _keys(nodes))
    shown = any(word(one) == "print" or isinstance(one, ast.DictComp) for one in nodes)
    return shown or any(getattr(one, "ifs", None) for one in nodes)


def _keys(nodes: list[ast.AST]) -> Iterator[ast.expr]:
    return (one.slice for one in nodes if isinstance(one, ast.Subscript))


def _takes_in(code: Code, listing: ast.Call, path: str) -> bool:
    defaults = getattr(getattr(code.scope[listing], "args", None), "defaults", ())
    texts = [
        word(one) for one in [*code.origins(listing, 2), *defaults] if isinstance(one, ast.Constant)
    ]
    *folders, name = path.split("/")
    patterns = [text for text in texts if "*" in text] if "glob" in word(listing.func) else ["*"]
    if any(isinstance(one, ast.JoinedStr) for one in listing.args):
        # In `f"{split}*.csv"`, the part that is not known may pick one split.
        patterns = [text for text in patterns if "/" in text]
    is_inside = any(part in folders for text in texts for part in text.split("/"))
    return is_inside and any(fnmatch(name, posixpath.basename(one)[:100]) for one in patterns[:1])
