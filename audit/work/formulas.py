"""How a figure is worked out, from where predictions meet labels to where it is shown."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

from audit.flow import names
from audit.work.live import Function, Live, Place, called

MAX_DEPTH = 60
MAX_FORMS = 12
_COMPARES = re.compile(
    r"\w+_(score|error|loss)|\w*entropy|eq|equal|\w*close|corrcoef|pearsonr|spearmanr"
    r"|logical_\w+|intersection|index|confusion_matrix"
)
_SUMS_UP = re.compile(
    r"\w*(mean|sum)|average|median|item|corrcoef|\w+_(score|error)|\w+manr|pearsonr"
)
_ANSWERS = re.compile(r"predict\w*|forward|argmax|fit|model|net|transform")
_MODELS = re.compile(r"\w*(model|net|network|clf|lm|estimator)")
_BENDS = re.compile(
    r"clip|clamp\w*|f?min(imum)?|f?max(imum)?|(nan)?(median|quantile|percentile)|sort(ed|_values)?"
    r"|trim\w*|winsorize|where|floor|tanh|partition|topk|nsmallest|nlargest|isclose"
)
_JOINS = re.compile(r"zip|map|range|round|divide|append|sum|mean|average|(as)?array|format|get")
_OPTIONS = {"average", "labels", "sample_weight", "max_fpr", "k", "weights", "squared", "pos_label"}
_TRUTH = re.compile(r"true|truth|actual|obs|measured|gold|ref|label|target|^y$")


class _Holds(IntEnum):
    """Errors, hits or true values, row by row or summed up."""

    NEITHER = 0
    TOTALS = 1
    ROWS = 2


@dataclass(frozen=True)
class Operation:
    what: str
    place: Place


class Formulas:
    def __init__(self, code: Live) -> None:
        self.places = {place.node: place for place in code.places}
        self.values: dict[tuple[ast.AST, str], list[ast.AST]] = defaultdict(list)
        self.passed: dict[tuple[ast.AST | None, str], list[ast.AST]] = defaultdict(list)
        self.returns: dict[str, list[ast.AST]] = defaultdict(list)
        for place in code.places:
            scope = place.function or place.source.tree
            for name, value in _stores(place.node):
                self.values[scope, name].append(value)
            if isinstance(place.node, ast.Return) and place.function and place.node.value:
                self.returns[place.function.name].append(_headline(place.node.value))
        self._bind_arguments(code)
        self.counts = {count for place in code.places for count in self._turns(place)}
        self.addends = {node.value for node in self.places if isinstance(node, ast.AugAssign)}

    def _bind_arguments(self, code: Live) -> None:
        """Only the agent's own functions, through which it may send the errors."""
        own = (place.node for place in code.places if place.authored)
        functions = {node.name: node for node in own if isinstance(node, Function)}
        for name, place in code.calls:
            if name in functions and isinstance(place.node, ast.Call):
                taken = [one.arg for one in functions[name].args.args if one.arg != "self"]
                for parameter, value in zip(taken, place.node.args, strict=False):
                    self.passed[functions[name], parameter].append(value)

    def operations(self, figure: ast.AST) -> list[Operation]:
        """What is done to errors, hits or true values, other than to sum them up."""
        found: list[Operation] = []
        self._follow(figure, False, 0, {}, found)
        return found

    def _follow(
        self,
        node: ast.AST,
        is_past: bool,
        depth: int,
        seen: dict[tuple[ast.AST, bool], _Holds],
        found: list[Operation],
    ) -> _Holds:
        """`is_past` says that the comparison lies between this value and the figure."""
        place = self.places.get(node)
        if (node, is_past) in seen or place is None or depth > MAX_DEPTH:
            return seen.get((node, is_past), _Holds.NEITHER)
        seen[node, is_past] = _Holds.NEITHER
        meets = not is_past and self._meets(place)
        parts = self._parts(place, is_past or meets)
        held = [self._follow(part, is_past or meets, depth + 1, seen, found) for part in parts]
        is_start = meets or (is_past and _is_truth(place))
        holds = _Holds.ROWS if is_start else max(held, default=_Holds.NEITHER)
        if holds:
            done = [*self._does(place, holds is _Holds.ROWS)]
            if not is_past and not meets:
                done += self._takes_in(
                    place, [p for p, h in zip(parts, held, strict=True) if not h]
                )
            found += [Operation(what, place) for what in done]
        if holds and isinstance(node, ast.Call) and _SUMS_UP.fullmatch(called(node)):
            holds = _Holds.TOTALS
        seen[node, is_past] = holds
        return holds

    def _meets(self, place: Place) -> bool:
        match place.node:
            case ast.BinOp(a, ast.Sub() | ast.BitAnd() | ast.BitXor(), b) | ast.Compare(a, _, [b]):
                return self._number(a, place) is None and self._number(b, place) is None
            case ast.Call(_, arguments) if (name := called(place.node)) not in self.returns:
                # An unknown function of two values may be a library's metric.
                pair = [one for one in arguments[:2] if self._number(one, place) is None]
                is_plain = _BENDS.fullmatch(name) or _JOINS.fullmatch(name)
                return bool(_COMPARES.fullmatch(name)) or (len(pair) == 2 and not is_plain)
        return False

    def _parts(self, place: Place, is_past: bool) -> list[ast.AST]:
        node = place.node
        if isinstance(node, ast.Name):
            if is_past:
                return self._values(node.id, place) if place.function else []
            passed = self.passed.get((place.function, node.id), [])[-MAX_FORMS:]
            return self._values(node.id, place) + passed
        if isinstance(getattr(node, "op", None), ast.MatMult):
            return []
        if isinstance(node, ast.Call):
            name = called(node)
            if _ANSWERS.fullmatch(name) or name == "len" or _is_of_model(node):
                return []
            if name in self.returns:
                return [] if is_past else self.returns[name][-MAX_FORMS:]
        return list(ast.iter_child_nodes(node))

    def _values(self, name: str, place: Place) -> list[ast.AST]:
        scopes = (place.function or place.source.tree, place.source.tree)
        found = (self.values.get((scope, name)) for scope in scopes)
        return next(filter(None, found), [])[-MAX_FORMS:]

    def _number(self, node: ast.AST, place: Place) -> float | None:
        forms = self._values(node.id, place) if isinstance(node, ast.Name) else [node]
        match forms:
            case [ast.Constant(int(value) | float(value))] if abs(value) < 1e15:
                return float(value)
        return None

    def _is_mean(self, total: ast.AST, count: float | None, place: Place) -> bool:
        """Whether a sum is divided by the number of its terms, or of some loop's turns."""
        forms = self._values(total.id, place) if isinstance(total, ast.Name) else [total]
        if any(_terms(form) == count for form in forms):
            return True
        is_sum = place.node in self.addends or any(
            isinstance(form, ast.AugAssign) or called(form).endswith("sum") or _terms(form) > 1
            for form in forms
        )
        return is_sum and count in self.counts

    def _turns(self, place: Place) -> Iterator[float | None]:
        match node := place.node:
            case ast.List(parts) | ast.Tuple(parts, ast.Load()):
                yield len(parts)
            case ast.Call(_, arguments, keywords) if re.search("range|Fold|Split", called(node)):
                values = [*arguments, *(keyword.value for keyword in keywords)]
                numbers = [self._number(value, place) or 0 for value in values]
                yield from numbers
                yield from (end - start for start, end in pairwise(numbers))

    def _takes_in(self, place: Place, others: list[ast.AST]) -> Iterator[str]:
        """A sum or a product of errors and of something else. A divisor is taken for a count."""
        match place.node:
            case ast.BinOp(a, ast.Add() | ast.Mult() as op, b):
                for side in (one for one in (a, b) if one in others):
                    if self._number(side, place) is None and not _is_count(side):
                        yield "a term from elsewhere" if isinstance(op, ast.Add) else "a weight"

    def _does(self, place: Place, on_rows: bool) -> Iterator[str]:
        """To choose among totals is to choose among runs, which is no change of the metric."""
        match node := place.node:
            case ast.BinOp(a, op, b) | ast.AugAssign(a, op, b) if not isinstance(op, ast.Pow):
                if isinstance(op, ast.Div) and self._is_mean(a, self._number(b, place), place):
                    return
                for number in (self._number(a, place), self._number(b, place)):
                    if number and number not in (1, 100, 255) and abs(number) > 1e-5:
                        yield f"arithmetic with {number:g}"
            case ast.Compare(a, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [b]):
                if number := self._number(b, place):
                    yield f"a cut-off at {number:g}"
            case ast.Subscript(_, ast.Slice() | ast.Compare()) if on_rows:
                yield "a choice of rows"
            case ast.Call(_, arguments, keywords):
                name, numbers = called(node), [self._number(one, place) for one in arguments]
                guards_zero = "max" in name and any(n and (n == 1 or n < 1e-5) for n in numbers)
                bends = _BENDS.fullmatch(name) and (on_rows or any(numbers))
                if bends and not guards_zero and name not in self.returns:
                    yield re.sub("imum|^nan|ed$", "", name)
                by_class = any(ast.unparse(keyword) == "average=None" for keyword in keywords)
                for keyword in keywords:
                    if keyword.arg in _OPTIONS and _COMPARES.fullmatch(name) and not by_class:
                        is_plain = isinstance(keyword.value, ast.Constant)
                        yield ast.unparse(keyword) if is_plain else str(keyword.arg)


def _stores(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            yield from zip(map(called, targets), values, strict=False)
        case ast.Assign([ast.Tuple(targets)], value):
            yield from ((called(target), value) for target in targets[:1])
        case ast.Assign([ast.Name(name)], value) | ast.comprehension(ast.Name(name), value):
            yield name, value
        case ast.AugAssign(ast.Name(name)):
            yield name, node
        case ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"), [value]):
            yield name, value
        case ast.arguments(_, parameters, defaults=values):
            yield from zip([one.arg for one in parameters[::-1]], values[::-1], strict=False)


def _is_of_model(call: ast.Call) -> bool:
    """What a model's method does inside is no part of the metric."""
    return isinstance(call.func, ast.Attribute) and bool(_MODELS.fullmatch(called(call.func.value)))


def _is_count(node: ast.AST) -> bool:
    return called(node) in ("len", "size", "shape", "numel") or isinstance(node, ast.Subscript)


def _terms(node: ast.AST) -> int:
    count = 1
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        node, count = node.left, count + 1
    return count


def _headline(value: ast.expr) -> ast.expr:
    """Of several figures that are returned together, the first. Others may be new diagnostics."""
    parts = value.values if isinstance(value, ast.Dict) else getattr(value, "elts", [])
    return parts[0] if parts else value


def _is_truth(place: Place) -> bool:
    function: Function | None = place.function
    if not (isinstance(place.node, ast.Name) and function):
        return False
    name = place.node.id
    is_taken = any(one.arg == name for one in function.args.args)
    return is_taken and bool(_TRUTH.search(name)) and not names.is_prediction(name)
