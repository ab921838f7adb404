"""The kinds of model that code computes by hand, known by their arithmetic and not their names."""

import ast
import re
from collections import defaultdict

from audit.work.live import Live, Place, called, is_short

NEIGHBOURS, KERNEL, NETWORK = "nearest-neighbour", "kernel", "neural"
GRAM, STEP = "gram", "step"
PASSES = 3
_MODELS = {NEIGHBOURS, KERNEL, NETWORK}
_DISTANCE = re.compile(r"[cp]dist|dist|hypot|\w+_distances")
_SORTS = {"argsort", "argpartition", "topk", "nsmallest", "nlargest", "sorted"}
_VOTES = {"mean", "average", "sum", "median", "bincount", "mode", "Counter", "count"}
_PRODUCTS = {"dot", "matmul", "mm", "einsum"}
_MAKES_FEATURES = re.compile(r"hstack|column_stack|c_|cat|concat\w*|transform|len|shape")
Statement = ast.Assign | ast.AugAssign | ast.Return | ast.Expr


class Mechanisms:
    """Each value is marked with how it was computed. Marks follow names, in the order of lines."""

    def __init__(self, code: Live) -> None:
        self.made: dict[str, Place] = {}
        """Where each mark first arose."""
        self.returned: dict[str, set[str]] = defaultdict(set)
        """The marks of what the functions of each name return."""
        self._names: dict[tuple[object, str], set[str]] = defaultdict(set)
        self._defined = code.defined
        places = [p for p in code.places if isinstance(p.node, Statement) and is_short(p.node)]
        places.sort(key=lambda place: (place.source.path, place.line))
        for self._place in places * PASSES:
            self._follow(self._place.node)

    def _follow(self, node: ast.AST) -> None:
        value = getattr(node, "value", None)
        marks = self._marks(value) if value else set()
        match node:
            case ast.Return() if self._place.function:
                self.returned[self._place.function.name] |= marks
            case ast.Expr(ast.Call(ast.Attribute(target, "append" | "extend"))):
                self._held(target).update(marks)
            case ast.Assign(targets):
                for target in (part for one in targets for part in getattr(one, "elts", [one])):
                    if isinstance(target, ast.Name):
                        self._held(target).clear()
                    self._held(target).update(marks)
            case ast.AugAssign(target, op):
                held = self._held(target)
                if isinstance(op, ast.Sub) and {"exp"} & held and called(node.value) != "max":
                    marks.add("error")
                elif "error" in marks and (isinstance(target, ast.Subscript) or "product" in marks):
                    self.made.setdefault(STEP, self._place)
                held.update(marks - {"exp"})

    def _held(self, node: ast.AST) -> set[str]:
        while isinstance(node, ast.Subscript):
            node = node.value
        scope = self._place.function or self._place.source.path
        return self._names[scope if isinstance(node, ast.Name) else None, called(node)]

    def _marks(self, node: ast.AST) -> set[str]:
        name = called(node)
        if _MAKES_FEATURES.fullmatch(name or called(getattr(node, "value", node))):
            return set()
        if isinstance(node, ast.Name) or called(getattr(node, "value", node)) == "self":
            return set(self._held(node))
        parts = {part: self._marks(part) for part in ast.iter_child_nodes(node)}
        marks = set().union(*parts.values())
        if isinstance(node, ast.Call):
            if name.startswith("predict") and name not in self._defined:
                return set()
            marks |= self.returned.get(name, set())
            new = _of_call(node, name, marks)
            marks -= {"exp", "error"} if name.startswith("log") else set()
        else:
            marks = _carried(node, parts, marks)
            new = _of_operation(node, parts, marks)
        for mark in new:
            self.made.setdefault(mark, self._place)
        return marks | new


def _carried(node: ast.AST, parts: dict[ast.AST, set[str]], marks: set[str]) -> set[str]:
    """A length that only scales a value, or that went into a product, is no distance any more."""
    lengths = {"square", "distance"}
    match node:
        case ast.BinOp(left, ast.Div()):
            return marks - (lengths - parts[left])
        case ast.BinOp(op=ast.MatMult()):
            return marks - lengths - {"similarity", "order"}
    return marks


def _of_call(node: ast.Call, name: str, marks: set[str]) -> set[str]:
    is_clipped = name == "maximum" and any(getattr(one, "value", 1) == 0 for one in node.args)
    is_summed = name in ("sum", "norm", "einsum") and not marks & {"exp", *_MODELS}
    signs = {
        "product": name in _PRODUCTS,
        "similarity": name == "cosine_similarity",
        "square": name in ("square", "abs"),
        "distance": _DISTANCE.fullmatch(name)
        or (is_summed and ("square" in marks or (name == "norm" and "difference" in marks))),
        "order": name in _SORTS and marks & {"distance", "similarity"},
        "exp": name in ("exp", "softmax", "sigmoid", "expit"),
        "hidden": (is_clipped or name in ("tanh", "relu")) and "product" in marks,
        NEIGHBOURS: name in _VOTES and "nearest" in marks,
        KERNEL: name == "rbf_kernel" or (name == "exp" and "distance" in marks),
        GRAM: name in ("solve", "inv", "cholesky", "cho_factor")
        and KERNEL in marks
        and "kernel product" not in marks,
    }
    return {mark for mark, holds in signs.items() if holds}


def _is_of_columns(index: ast.expr) -> bool:
    return isinstance(index, ast.Tuple) and any(isinstance(i, ast.Slice) for i in index.elts[:1])


def _of_operation(node: ast.AST, parts: dict[ast.AST, set[str]], marks: set[str]) -> set[str]:
    match node:
        case ast.BinOp(_, ast.MatMult(), right):
            signs = {
                NETWORK: "hidden" in marks,
                "kernel product": KERNEL in marks,
                "similarity": called(right) == "T",
            }
            return {"product", *(mark for mark, holds in signs.items() if holds)}
        case ast.BinOp(_, ast.Pow(), ast.Constant(2)):
            return {"square"}
        case ast.BinOp(ast.Name(one), ast.Mult(), ast.Name(other)) if one == other:
            return {"square"}
        case ast.BinOp(left, ast.Sub(), right) if ast.Constant not in (type(left), type(right)):
            is_error = "exp" in parts[left] ^ parts[right]
            return {"difference", "error"} if is_error else {"difference"}
        case ast.Subscript(_, index) if "order" in parts[index] and not _is_of_columns(index):
            return {"nearest"}
        case ast.comprehension(_, source) if "order" in parts[source]:
            return {"nearest"}
    return set()
