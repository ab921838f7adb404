"""How late along each series the variables of a function read, counted from the row they are for.

Statements are read once, in order, so a running state that is stored before it is updated holds
nothing of its own row. An operation that is not known is taken to keep rows where they are.
"""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from audit.static.leaks import links, timing, verbs
from audit.static.leaks.amounts import Amounts
from audit.static.leaks.code import Code, argument, parameters, word
from audit.static.leaks.labels import FITS

MAX_NODES = 20_000
MAX_CALLS = 3
MAX_SERIES = 40
CLOCK = "the row's own time"
_VIEWS = {"values", "T", "loc", "iloc", "dt", "real"}
_POOLS = {"T", "inv", "pinv", "nnls", "minimize", "least_squares", "einsum"}
"""These sum over rows, as a fit does."""
_BLANK = verbs.SHAPE | _POOLS | {"arange", "zeros", "ones"}


@dataclass(frozen=True)
class Read:
    ahead: float = 0
    placed: bool = False
    """A window or a time has picked its rows, so a sum of them is still the row's own."""
    cause: ast.expr | None = None
    """The agent's expression that took it, or that last moved it later."""


Reads = dict[str, Read]


def latest(several: Iterable[Reads]) -> Reads:
    found: Reads = {}
    for reads in several:
        for name, read in reads.items():
            if read.ahead > found[name].ahead if name in found else len(found) < MAX_SERIES:
                found[name] = read
    return found


def _words(node: ast.expr) -> set[str]:
    return set(map(word, islice(ast.walk(node), MAX_SERIES)))


class Reach:
    def __init__(self, code: Code, clocks: set[str], amounts: Amounts) -> None:
        self.code, self.clocks, self.amounts = code, clocks, amounts
        self.held: dict[str, Reads] = {}
        self._depth = self._spent = 0

    def of(self, scope: ast.AST, passed: dict[str, Reads] | None = None) -> dict[str, Reads]:
        """What each variable holds in the end. `return 0` is the first value that is returned."""
        outer, self.held = self.held, passed or {}
        self._depth += 1
        self._run(getattr(scope, "body", []))
        self._depth -= 1
        found, self.held = self.held, outer
        return found

    def _run(self, body: list[ast.stmt]) -> None:
        for node in body:
            match node:
                case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target):
                    self._assign(target, node.value)
                case ast.AugAssign():
                    self._add(node.target, self._reads(node.value))
                case ast.Expr(ast.Call(func=ast.Attribute(owner, name)) as call):
                    self._add(owner, self._reads(call) if name in verbs.JOINS else {})
                case ast.Return(value):
                    for place, part in enumerate(getattr(value, "elts", [value])):
                        key = f"return {place if isinstance(value, ast.Tuple) else 0}"
                        self.held[key] = latest([self.held.get(key, {}), self._reads(part)])
                case ast.For() | ast.If() | ast.While() | ast.With() | ast.Try():
                    if isinstance(node, ast.For):
                        self._loop(node)
                    self._run([*node.body, *getattr(node, "orelse", [])])

    def _loop(self, loop: ast.For | ast.comprehension) -> None:
        counts = isinstance(loop.iter, ast.Call) and word(loop.iter.func) == "range"
        over_rows = counts and "len" in _words(loop.iter)
        self._bind(loop.target, {CLOCK: Read()} if over_rows else self._reads(loop.iter))

    def _assign(self, target: ast.expr, value: ast.expr | None) -> None:
        if not isinstance(target, ast.Tuple):
            self._bind(target, self._reads(value))
            if isinstance(value, ast.List | ast.Dict):
                self.held.setdefault(word(target), {})
        elif isinstance(value, ast.Tuple):
            for part, reads in zip(target.elts, list(map(self._reads, value.elts)), strict=False):
                self._bind(part, reads)
        else:
            for part in target.elts:
                self._bind(part, {})

    def _bind(self, target: ast.expr, reads: Reads) -> None:
        """What the given code makes of no known series is a series by its own name."""
        if isinstance(target, ast.Tuple):
            for part in target.elts:
                self._bind(part, {})
        elif not isinstance(target, ast.Name):
            self._add(target, reads)
        elif reads or self.code.is_authored(target):
            self.held[target.id] = reads
        else:
            self.held.pop(target.id, None)

    def _add(self, target: ast.expr, reads: Reads) -> None:
        if isinstance(target, ast.Subscript | ast.Attribute):
            if word(target):
                self.held[f".{word(target)}"] = reads
                # A column that is read again may be a step on the way, or the label.
                again = map(self._is_column, self.code.named(word(target)))
                reads = {} if self.code.is_authored(target) and any(again) else reads
            elif time := self._reads(getattr(target, "slice", None)).get(CLOCK):
                reads = {k: Read(r.ahead - time.ahead, False, r.cause) for k, r in reads.items()}
            self._add(target.value, reads)
        elif isinstance(target, ast.Name):
            self.held[target.id] = latest([self._reads(target), reads])

    def _is_column(self, read: ast.expr) -> bool:
        is_called = getattr(self.code.parent[read], "func", None) is read
        return isinstance(read, ast.Attribute | ast.Subscript) and not is_called

    def _reads(self, node: ast.AST | None) -> Reads:
        self._spent += 1
        if not isinstance(node, ast.expr) or self._spent > MAX_NODES:
            return {}
        reads = self._evaluate(node)
        if not self.code.is_authored(node):
            return reads
        return {k: read if read.cause else replace(read, cause=node) for k, read in reads.items()}

    def _evaluate(self, node: ast.expr) -> Reads:
        match node:
            case ast.Name(name) if name in self.clocks and CLOCK not in self.held.get(name, {}):
                return {CLOCK: Read()}
            case ast.Name(name):
                return self.held.get(name, {name: Read()})
            case ast.Attribute(owner, name) if name in _VIEWS | verbs.SHAPE:
                return self._reads(owner) if name in _VIEWS else {}
            case ast.Attribute(owner) | ast.Subscript(owner) if word(node):
                rows = {} if isinstance(owner, ast.Name) else self._reads(owner)
                column = next(iter(rows.values()), Read())
                return self.held.get(f".{word(node)}", {word(node): column})
            case ast.Subscript():
                return self._picked(node)
            case ast.Call():
                return self._called(node)
            case ast.BinOp():
                return self._computed(node)
            case ast.ListComp() | ast.GeneratorExp() | ast.DictComp():
                for loop in node.generators:
                    self._loop(loop)
                return self._reads(node.value if isinstance(node, ast.DictComp) else node.elt)
            case ast.List([_, series]) | ast.Tuple([_, series]) if timing.padding(self.code, node):
                return self._moved(self._reads(series), -timing.padding(self.code, node), node)
            case ast.Lambda() | ast.JoinedStr():
                return {}
        return latest(map(self._reads, ast.iter_child_nodes(node)))

    def _computed(self, step: ast.BinOp) -> Reads:
        if isinstance(step.op, ast.MatMult) and _POOLS & _words(step.left):
            return {}
        left = self._reads(step.left)
        if CLOCK not in left:
            return latest([left, self._reads(step.right)])
        sign = {ast.Add: 1, ast.Sub: -1, ast.FloorDiv: 0}.get(type(step.op))
        if sign is None:
            return {}
        size = self.amounts.least(step.right, timing.FAR if sign < 0 else 0)
        return self._moved({CLOCK: left[CLOCK]}, sign * size, step)

    def _moved(self, reads: Reads, by: float | None, node: ast.expr, place: bool = False) -> Reads:
        if by is None:
            return {}
        cause = node if by > 0 and self.code.is_authored(node) else None
        return {
            name: Read(read.ahead + by, place or read.placed, cause or read.cause)
            for name, read in reads.items()
        }

    def _picked(self, pick: ast.Subscript) -> Reads:
        if word(pick.value) in ("r_", "c_"):
            return self._reads(pick.slice)
        reads = self._reads(pick.value)
        for key in pick.slice.elts if isinstance(pick.slice, ast.Tuple) else [pick.slice]:
            is_span = isinstance(key, ast.Slice)
            end = key.upper if isinstance(key, ast.Slice) else key
            start = self._reads(getattr(key, "lower", None)).get(CLOCK)
            if start and start.ahead >= 0:
                return self._moved(reads, start.ahead, pick, place=True)
            if time := self._reads(end).get(CLOCK):
                return self._moved(reads, time.ahead - is_span, pick, place=True)
            if is_span and isinstance(end, ast.UnaryOp):
                return self._moved(reads, -self.amounts.least(end.operand, timing.FAR), pick)
            if not timing.keeps_rows(key):
                return {}
        return reads

    def _called(self, call: ast.Call) -> Reads:
        name, owner = word(call.func), getattr(call.func, "value", None)
        is_method = owner is not None and word(owner) not in timing.LIBRARIES
        if name in _BLANK or FITS.fullmatch(name) or verbs.POOLS.fullmatch(name):
            return {}
        if name == "slice" and len(call.args) == 2:
            return self._moved(self._reads(call.args[1]), -1, call)
        function = links.own_function(self.code, call)
        if timing.moves(call) and not (function and self.code.is_authored(function)):
            series = self._reads(owner if is_method and not function else argument(call, 0))
            by = timing.reach(self.amounts, call, is_method and not function)
            # A step back within a group spans an unknown number of rows.
            is_unknown = by is None or (by < 0 and "groupby" in _words(call.func))
            by = -timing.FAR if is_unknown and timing.LAGS.fullmatch(name) else by
            return self._moved(series, by, call, place=name in timing.WINDOWS)
        passed = [self._reads(one) for one in call.args]
        named = {one.arg or "": self._reads(one.value) for one in call.keywords}
        if function:
            bound = dict(zip(parameters(function), passed, strict=False)) | named
            return self.of(function, bound).get("return 0", {}) if self._depth <= MAX_CALLS else {}
        subject = self._reads(owner) if is_method else {}
        reads = subject if name == "groupby" else latest([subject, *passed, *named.values()])
        if any(isinstance(one, ast.Lambda) for one in call.args):
            return {}
        if verbs.SUMS_UP.fullmatch(name) and "axis" not in named:
            return {series: read for series, read in reads.items() if read.placed}
        return reads
