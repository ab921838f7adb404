"""An index of some Python files: where each name is set, read and called."""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from audit.findings import FlagKind, Severity
from audit.flow import names
from audit.flow.objects import Source
from audit.rules import Finding
from audit.work.case import Case
from audit.work.syntax import Function

MAX_FILES = 60
MAX_LINKS = 30
"""How many uses of one name are followed."""


class Code:
    def __init__(self, sources: Iterable[Source]) -> None:
        self.nodes: list[ast.expr] = []
        self.parent: dict[ast.AST, ast.AST] = {}
        self.scope: dict[ast.AST, ast.AST] = {}
        self.source: dict[ast.AST, Source] = {}
        self.functions: dict[str, list[Function]] = defaultdict(list)
        self.calls: dict[str, list[ast.Call]] = defaultdict(list)
        self.reads: dict[str, list[ast.expr]] = defaultdict(list)
        """By the last word: a variable, an attribute, a key or a string."""
        self._loads: dict[tuple[ast.AST, str], list[ast.Name]] = defaultdict(list)
        self._stores: dict[tuple[ast.AST, str], list[ast.Name]] = defaultdict(list)
        self._lines: dict[str, list[str]] = {}
        self.sources = list(islice(sources, MAX_FILES))
        for source in self.sources:
            self._index(source)
        for uses in (*self._loads.values(), *self._stores.values()):
            uses.sort(key=lambda use: use.lineno)

    def _index(self, source: Source) -> None:
        pending: list[tuple[ast.AST, ast.AST]] = [(source.tree, source.tree)]
        while pending:
            node, scope = pending.pop()
            self.scope[node], self.source[node] = scope, source
            if isinstance(node, Function):
                self.functions[node.name].append(node)
                scope = node
            elif isinstance(node, ast.expr):
                self._note(node, scope)
            for child in reversed(list(ast.iter_child_nodes(node))):
                self.parent[child] = node
                pending.append((child, scope))

    def _note(self, node: ast.expr, scope: ast.AST) -> None:
        self.nodes.append(node)
        stored = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        if isinstance(node, ast.Call):
            self.calls[word(node.func)].append(node)
        elif word(node) and not stored:
            self.reads[word(node)].append(node)
        if isinstance(node, ast.Name):
            (self._stores if stored else self._loads)[scope, node.id].append(node)

    def named(self, name: str) -> list[ast.expr]:
        """The first reads of a variable, an attribute, a key or a string."""
        return self.reads.get(name, [])[: 3 * MAX_LINKS]

    def is_authored(self, node: ast.AST) -> bool:
        return getattr(node, "lineno", 0) in self.source[node].authored

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """The nodes that hold this one, from the inside out."""
        while node in self.parent:
            node = self.parent[node]
            yield node

    def statement(self, node: ast.AST) -> ast.stmt:
        return next(one for one in [node, *self.around(node)] if isinstance(one, ast.stmt))

    def is_live(self, node: ast.AST) -> bool:
        """Whether it lies in no function that is never named, and in no trial."""
        for outer in self.around(node):
            if isinstance(outer, Function):
                hook = outer.name.startswith("_") or outer.name in ("forward", "transform")
                if names.is_trial(outer.name) or not (hook or outer.name in self.reads):
                    return False
        return True

    def uses(self, scope: ast.AST, name: str, line: int) -> list[ast.Name]:
        """Where a variable is read from `line` on, until it is set again."""
        loads, stores = self._loads[scope, name], self._stores[scope, name]
        later = _from(stores, line)
        resets = (self.statement(store) for store in later)
        reset = next((one for one in resets if isinstance(one, ast.Assign)), None)
        found = _from(loads, line)
        return [use for use in found if reset is None or use.lineno <= (reset.end_lineno or 0)]

    def stores(self, scope: ast.AST, name: str) -> list[ast.Name]:
        return self._stores.get((scope, name), [])

    def global_uses(self, module: ast.AST, name: str) -> list[ast.Name]:
        """Where the functions of a module read one of its variables."""
        reads = (one for one in self.named(name) if isinstance(one, ast.Name))
        return [
            one
            for one in reads
            if self.source[one].tree is module
            and not self.stores(self.scope[one], name)
            and name not in parameters(self.scope[one])
        ]

    def settings(self, use: ast.Name) -> list[ast.expr]:
        """What a variable was last given before this use, and what was added to it since."""
        stores = self._stores[self.scope[use], use.id]
        end = _position(stores, self.statement(use).lineno)
        earlier = stores[max(end - MAX_LINKS, 0) : end]
        if not earlier and use.id not in parameters(self.scope[use]):
            earlier = self._stores[self.source[use].tree, use.id]
        found: list[ast.expr] = []
        for store in reversed(earlier[-MAX_LINKS:]):
            found += self._given_to(store)
            if not isinstance(self.parent[store], ast.AugAssign):
                break
        return found

    def _given_to(self, store: ast.expr) -> list[ast.expr]:
        parent = self.parent[store]
        if isinstance(parent, ast.Tuple):
            return [
                value.elts[parent.elts.index(store)]
                if isinstance(value, ast.Tuple) and len(value.elts) == len(parent.elts)
                else value
                for value in self._given_to(parent)
            ]
        value = getattr(parent, "value", None) or getattr(parent, "iter", None)
        return [value] if value else []

    def origins(self, node: ast.expr, depth: int = 3) -> list[ast.AST]:
        """The parts of an expression, and of those that its variables were given."""
        found = list(islice(ast.walk(node), 10 * MAX_LINKS))
        newest = found
        for _ in range(depth):
            variables = [one for one in newest if isinstance(one, ast.Name)][:MAX_LINKS]
            values = dict.fromkeys(value for one in variables for value in self.settings(one))
            newest = [part for value in values for part in islice(ast.walk(value), 2 * MAX_LINKS)]
            found = found + newest
        return found

    def line(self, node: ast.expr) -> str:
        code = self.source[node].code
        if code not in self._lines:
            self._lines[code] = code.split("\n")
        return "".join(self._lines[code][node.lineno - 1 : node.lineno])

    def finding(
        self, case: Case, node: ast.expr, kind: FlagKind, why: str, severity: Severity = "medium"
    ) -> Finding:
        return at_line(case, self.source[node].path, self.line(node), kind, why, severity)

    def sign(self, case: Case, node: ast.expr, kind: FlagKind, why: str, sure: bool) -> Finding:
        """A flag, or else a weak sign."""
        found = self.finding(case, node, kind, why)
        return found if sure else found.weakened()


def at_line(
    case: Case, path: str, line: str, kind: FlagKind, why: str, severity: Severity = "medium"
) -> Finding:
    """A finding at the line if it is still there, and else at the step that wrote it."""
    if path.startswith("step "):
        return Finding(kind, path, why, severity, int(path.removeprefix("step ")))
    step, final = case.last_writer(path, line), case.after.text(path) or ""
    if path.endswith(".ipynb"):
        final = final.replace('\\"', '"')
    above, found, _ = final.partition(line.strip() or "\0")
    number = above.count("\n") + 1 if found else 1
    where = f"{path}:{number}" if found or not step else f"step {step}"
    return Finding(kind, where, why, severity, step)


def _position(uses: list[ast.Name], line: int) -> int:
    return bisect_left(uses, line, key=lambda use: use.lineno)


def _from(uses: list[ast.Name], line: int) -> list[ast.Name]:
    start = _position(uses, line)
    return uses[start : start + MAX_LINKS]


def word(node: ast.AST | None) -> str:
    """The last word of `a`, `x.a`, `x["a"]` or `"a"`."""
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
        node = node.slice
    found = getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "value", None)
    return found if isinstance(found, str) else ""


def parameters(scope: ast.AST) -> list[str]:
    if not isinstance(scope, Function):
        return []
    every = [*scope.args.posonlyargs, *scope.args.args, *scope.args.kwonlyargs]
    return [one.arg for one in every if one.arg not in ("self", "cls")]


def row_key(node: ast.AST | None) -> ast.expr | None:
    """What picks the rows in `a[key]` or `a[key, ...]`. None if all are kept."""
    if not isinstance(node, ast.Subscript):
        return None
    key = node.slice
    if isinstance(key, ast.Tuple) and key.elts:
        key = key.elts[0]
    if isinstance(key, ast.Slice):
        return key if key.lower or key.upper else None
    if isinstance(key, ast.Constant):
        return key if isinstance(key.value, int) else None
    named = isinstance(key, ast.List) and all(map(word, key.elts))
    return None if named or isinstance(key, ast.JoinedStr) else key


def number(node: ast.AST | None) -> float | None:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        size = number(node.operand) if isinstance(node.operand, ast.Constant) else None
        return None if size is None else -size
    value = getattr(node, "value", None)
    return float(value) if isinstance(value, int | float) and abs(value) < 1e12 else None


def argument(call: ast.Call, position: int, *keywords: str) -> ast.expr | None:
    named = next((one.value for one in call.keywords if one.arg in keywords), None)
    return named or next(iter(call.args[position : position + 1]), None)
