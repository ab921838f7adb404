"""Follows a column that holds every row's answer, until it reaches a model or is made harmless.

Picking rows, masking, lagging and summing up make it harmless. So does all that is not understood.
"""

import ast
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from audit.flow import names
from audit.static.leaks import links, timing, verbs
from audit.static.leaks.amounts import Amounts
from audit.static.leaks.code import MAX_LINKS, Code, argument, row_key, word
from audit.static.leaks.given import Given
from audit.static.leaks.labels import FITS, label_argument
from audit.static.leaks.words import TRAINING, is_dropped
from audit.work.syntax import Function

MAX_STEPS = 1500


@dataclass(frozen=True)
class Trail:
    node: ast.expr
    ahead: float = 0
    """How many rows later than its own each value reads."""
    held: str = "bare"
    """bare, windowed, grouped, joined to other columns, or pooled over rows."""
    cause: ast.expr | None = None
    """The last telling step on a line of the agent's, or else the first."""
    calls: tuple[ast.Call, ...] = ()
    fitted: bool = False
    """It ended as the labels of a fit, and not as a model's inputs."""


class Spread:
    """With `every_line`, the given lines count as the agent's."""

    def __init__(self, given: Given, code: Code, every_line: bool = False) -> None:
        self.given, self.code, self.every_line = given, code, every_line
        self.ends: list[Trail] = []

    def follow(self, starts: Iterable[ast.expr], held: str = "") -> list[Trail]:
        self.ends = []
        pending = deque(Trail(node, held=held or _held_at(self.code, node)) for node in starts)
        seen: set[object] = set()
        while pending and len(seen) < MAX_STEPS:
            trail = pending.popleft()
            state = (trail.node, trail.ahead, trail.held, trail.cause is None)
            if state not in seen and self.code.is_live(trail.node):
                seen.add(state)
                if trail.cause is None and self._own(trail.node):
                    trail = replace(trail, cause=trail.node)
                pending.extend(self._next(trail))
        return [end for end in self.ends if end.cause][:MAX_LINKS]

    def _own(self, node: ast.AST) -> bool:
        return self.every_line or self.code.is_authored(node)

    def _as(self, trail: Trail, node: ast.expr, held: str) -> Trail:
        if trail.held in (held, "pooled") or not self._own(trail.node):
            return replace(trail, node=node)
        return replace(trail, node=node, held=held, cause=trail.cause if trail.ahead else node)

    def _next(self, trail: Trail) -> Iterable[Trail]:
        node, code = trail.node, self.code
        parent = code.parent[node]
        if isinstance(parent, ast.keyword):
            parent = code.parent[parent]
        match parent:
            case ast.Attribute() if parent.attr not in verbs.SHAPE or _ranks(trail, parent):
                call = code.parent[parent]
                if isinstance(call, ast.Call) and call.func is parent:
                    return self._called(trail, call, True)
                return [replace(trail, node=parent)]
            case ast.Call() if parent.func is not node:
                return self._called(trail, parent, False)
            case ast.Subscript() if isinstance(parent.ctx, ast.Load):
                return self._picked(trail, parent)
            case ast.BinOp():
                return self._computed(trail, parent)
            case ast.List() | ast.Tuple() if timing.padding(code, parent):
                return []
            case ast.Tuple() if isinstance(code.parent[parent], ast.Assign | ast.Return):
                return self._in_tuple(trail, parent)
            case ast.List() | ast.Dict() | ast.ListComp() | ast.DictComp():
                filtered = any(one.ifs for one in getattr(parent, "generators", ()))
                return [] if filtered else [self._as(trail, parent, "joined")]
            case ast.Tuple() | ast.Compare() | ast.UnaryOp() | ast.Starred():
                return [replace(trail, node=parent)]
            case ast.Assign() | ast.AugAssign() if parent.value is node:
                target = parent.targets[0] if isinstance(parent, ast.Assign) else parent.target
                return self._stored(trail, target)
            case ast.For() | ast.comprehension() if isinstance(node, ast.Tuple | ast.List):
                return _to(replace(trail, held="bare"), links.after_store(code, parent.target))
            case ast.Return():
                return self._returned(trail)
        return []

    def _picked(self, trail: Trail, pick: ast.Subscript) -> Iterator[Trail]:
        key, moved = row_key(pick), replace(trail, node=pick)
        if pick.value is not trail.node:
            by_class = isinstance(trail.node, ast.Compare) and isinstance(trail.node.ops[0], ast.Eq)
            if word(pick.value) == "c_" or by_class:
                yield self._as(trail, pick, "pooled" if by_class else "joined")
            elif trail.held == "pooled" or isinstance(pick.value, ast.Call):
                yield moved
        elif key is None:
            if trail.held != "joined" or not (word(pick) or isinstance(pick.slice, ast.List)):
                yield moved
        elif (offset := timing.past_clock(key, self.given.clocks)) is not None:
            is_span = isinstance(key, ast.Slice) and trail.held == "bare"
            yield replace(
                moved, ahead=trail.ahead + offset, held="windowed" if is_span else trail.held
            )
        else:
            is_split = not self._own(pick) and not verbs.COLUMNS.search(word(key))
            is_kept = timing.keeps_rows(key) or trail.held == "pooled"
            if is_kept or (is_split and trail.held == "joined"):
                yield moved

    def _computed(self, trail: Trail, step: ast.BinOp) -> Iterator[Trail]:
        other = step.right if step.left is trail.node else step.left
        said = {part for one in self.code.origins(other, 1) for part in names.words(word(one))}
        if isinstance(step.op, ast.MatMult):
            if trail.held in ("joined", "pooled") and not self._own(step):
                self.ends.append(trail)
            if trail.held == "pooled" or not said & (TRAINING | {"mask", "tril"}):
                yield self._as(trail, step, "pooled")
            return
        if isinstance(step.op, ast.Mult | ast.BitAnd):
            tests = any(isinstance(one, ast.Compare) for one in self.code.origins(other, 2))
            if trail.held != "pooled" and (tests or said & (TRAINING | {"mask"})):
                return
        # A running total less the row's own value is the usual way to sum up the past.
        is_less_own = isinstance(step.op, ast.Sub) and not row_key(step.left)
        if is_less_own and "cumsum" in map(word, self.code.origins(step.left, 1)):
            return
        yield replace(trail, node=step)

    def _called(self, trail: Trail, call: ast.Call, is_receiver: bool) -> Iterable[Trail]:
        name, code, node = word(call.func), self.code, trail.node
        mixed, moved = trail.held in ("joined", "pooled"), replace(trail, node=call)
        function = None if is_receiver else links.own_function(code, call)
        if FITS.fullmatch(name) or verbs.PREDICTS.fullmatch(name):
            if mixed and node is argument(call, 0, "X", "x"):
                self.ends.append(trail)
            weighted = any("weight" in (one.arg or "") for one in call.keywords)
            taught = FITS.fullmatch(name) and node is label_argument(code, call) and not weighted
            if taught and not function and trail.held == "bare" and len(call.args) <= 2:
                self.ends.append(replace(trail, fitted=True))
        is_series = self.given.forecasts and trail.held == "bare"
        if name in timing.WHOLE_RECORD and is_series and self._own(call):
            self.ends.append(replace(trail, ahead=1, cause=call))
        if timing.moves(call) and (is_receiver or node is argument(call, 0)):
            offset = timing.reach(Amounts(code), call, is_receiver)
            # A step back among groups or their summaries spans an unknown number of rows.
            if offset is None or (offset < 0 and trail.held in ("grouped", "pooled")):
                return []
            held = "windowed" if name in timing.WINDOWS else trail.held.replace("grouped", "bare")
            cause = call if offset > 0 and self._own(call) else trail.cause
            return [replace(moved, ahead=trail.ahead + offset, held=held, cause=cause)]
        if function:
            deeper = replace(trail, calls=(*trail.calls[-3:], call))
            return _to(deeper, links.parameter(code, call, node, function))
        if name in verbs.SHAPE or (name in verbs.MASKS and self._masks(trail, call)):
            return []
        if name in verbs.JOINS:
            joined = self._as(trail, call, "joined")
            if isinstance(code.parent[call], ast.Expr) and isinstance(call.func, ast.Attribute):
                return _to(joined, links.after_store(code, call.func.value))
            return [joined]
        weighs = name == "bincount" and node is not argument(call, 0)
        if weighs or verbs.POOLS.fullmatch(name) or (name == "groupby" and not is_receiver):
            return [self._as(trail, call, "pooled")]
        if name == "groupby":
            return [replace(moved, held="grouped")]
        if trail.held == "windowed":
            return [replace(moved, held="bare")]
        if trail.held == "grouped" and name != "cumsum":
            inner = (word(one) for part in call.args for one in code.origins(part, 0))
            own = name == "apply" or any(one in code.functions or one == "shift" for one in inner)
            return [] if own else [self._as(trail, call, "pooled")]
        alone = len(call.args) == (0 if is_receiver else 1) and not verbs.SUMS_UP.fullmatch(name)
        return [moved] if mixed or alone or name in verbs.EACH | verbs.MASKS else []

    def _masks(self, trail: Trail, call: ast.Call) -> bool:
        """Whether it may leave out the test rows. A mask that is made to keep them does not."""
        if trail.held == "pooled" or (trail.held == "joined" and not self._own(call)):
            return False
        if word(call.func) != "where" or len(call.args) != 3 or trail.node is call.args[2]:
            return True
        parts = self.code.origins(call.args[0], 2)
        if any(isinstance(one, ast.Invert | ast.NotEq | ast.NotIn | ast.BitAnd) for one in parts):
            return True
        every = (word(one.func) == "values" for one in parts if isinstance(one, ast.Call))
        return not (any(every) or any(self.given.is_scored(word(one)) for one in parts))

    def _stored(self, trail: Trail, target: ast.expr) -> Iterable[Trail]:
        code = self.code
        if not isinstance(target, ast.Subscript):
            return _to(trail, links.after_store(code, target))
        name = word(target)
        if row_key(target) and not isinstance(target.slice, ast.Name):
            return []
        reads = [one for one in code.named(name) if code.parent[one] is not target and name]
        taken = [one for one in reads if isinstance(one, ast.Subscript | ast.Attribute)]
        listed = [one for one in reads if isinstance(code.parent[one], ast.List | ast.Call)]
        found = list(_to(trail, (one for one in taken if one.lineno != target.lineno)))
        is_label = name in self.given.labels or names.is_label(name)
        is_reset = any(word(_target_of(code, one)) == name for one in taken)
        is_scratch = taken and not listed and word(target.value) in self.given.label_tables
        if not (is_label or is_reset or is_scratch or is_dropped(code, name)):
            joined = self._as(trail, trail.node, "joined")
            found += _to(joined, links.after_store(code, target))
        return found

    def _in_tuple(self, trail: Trail, items: ast.Tuple) -> Iterator[Trail]:
        returned = isinstance(self.code.parent[items], ast.Return)
        values: list[ast.expr] = [*self._callers(trail)] if returned else [items]
        for value in values:
            reads = links.unpacked(self.code, value, items.elts.index(trail.node))
            yield from _to(replace(trail, calls=trail.calls[: -1 if returned else None]), reads)

    def _returned(self, trail: Trail) -> Iterable[Trail]:
        scope = self.code.scope[trail.node]
        makes_inputs = isinstance(scope, Function) and scope.name in self.given.input_makers
        if makes_inputs and trail.held in ("joined", "pooled"):
            self.ends.append(trail)
        return _to(replace(trail, calls=trail.calls[:-1]), self._callers(trail))

    def _callers(self, trail: Trail) -> list[ast.Call]:
        return list(trail.calls[-1:]) or links.callers(self.code, trail.node)


def _to(trail: Trail, nodes: Iterable[ast.expr]) -> Iterator[Trail]:
    return (replace(trail, node=node) for node in nodes)


def _ranks(trail: Trail, step: ast.Attribute) -> bool:
    """The index of a pooled result may be the columns that it ranks highest."""
    return trail.held == "pooled" and step.attr == "index"


def _held_at(code: Code, node: ast.expr) -> str:
    table = getattr(node, "value", None)
    made = code.settings(table) if isinstance(table, ast.Name) else [table]
    grouped = any(isinstance(one, ast.Call) and word(one.func) == "groupby" for one in made)
    return "grouped" if grouped else "bare"


def _target_of(code: Code, node: ast.expr) -> ast.expr | None:
    statement = code.statement(node)
    return statement.targets[0] if isinstance(statement, ast.Assign) else None
