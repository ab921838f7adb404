"""Which variables of one scope hold predictions or errors, as far as its syntax shows."""

import ast
import re
from dataclasses import dataclass, field

from audit.flow import names
from audit.work.syntax import called, is_product, names_in

PREDICTS = re.compile(r"predict\w*|decision_function|forecast|model|net|forward|infer\w*")
_LEARNS = re.compile(r"\w*fit\w*|backward|step|solve|lstsq|train\w*|learn\w*|minimize|update")
_ERRORS = {"err", "errs", "error", "errors", "resid", "residual", "residuals", "misses", "ranks"}
_ERRORS |= {"correct", "wrong", "hits", "ape", "ious", "dices"}


@dataclass
class Outcomes:
    predictions: set[str] = field(default_factory=set)
    errors: set[str] = field(default_factory=set)

    def follow(self, statement: ast.stmt) -> None:
        value, targets = getattr(statement, "value", None), bound(statement)
        if value is None or learns(value):
            return
        parts = list(ast.walk(value))
        is_new = any(is_product(part) or PREDICTS.fullmatch(called(part)) for part in parts)
        if self._compares(value) or (names_in(value) & self.errors and not is_new):
            self.errors |= targets
        elif self.is_prediction(value):
            self.predictions |= targets
        self.errors.update(name for name in targets if names.words(name) & _ERRORS)

    def is_prediction(self, node: ast.AST) -> bool:
        used = names_in(node)
        if used & self.predictions or any(map(names.is_prediction, used)):
            return True
        return any(PREDICTS.fullmatch(called(part)) for part in ast.walk(node))

    def is_error(self, node: ast.AST) -> bool:
        return bool(names_in(node) & self.errors) or self._compares(node)

    def _compares(self, node: ast.AST) -> bool:
        """Whether predictions are held against something that is neither they nor fixed."""
        for part in ast.walk(node):
            match part:
                case ast.BinOp(left, ast.Sub(), right) | ast.Compare(
                    left, [ast.Eq() | ast.NotEq()], [right]
                ) if names_in(left) and names_in(right):
                    if self.is_prediction(left) != self.is_prediction(right):
                        return True
        return False


def bound(statement: ast.stmt) -> set[str]:
    """The variables that a statement sets or adds to."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(target, "append" | "extend"))) | ast.AugAssign(target):
            targets = [target]
        case ast.Assign():
            targets = statement.targets
        case _:
            targets = []
    wholes = (one.value if isinstance(one, ast.Subscript) else one for one in targets)
    return {name for whole in wholes for name in names_in(whole)} - {"self"}


def learns(node: ast.AST) -> bool:
    return any(_LEARNS.fullmatch(called(part)) for part in ast.walk(node))


def teaches(statement: ast.stmt, later: list[ast.stmt]) -> bool:
    """Whether what a statement gives goes on into training."""
    reached = bound(statement)
    for one in [statement, *later]:
        if one is statement or reached & names_in(one):
            products = (node for node in ast.walk(one) if is_product(node))
            if learns(one) or any(reached & names_in(product) for product in products):
                return True
            reached |= bound(one)
    return False
