"""The operations that make a model what it is, from a library or written by hand."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from audit.static.terms.estimators import is_estimator
from audit.work.families import BORROWED, LAYERS, families
from audit.work.live import Live, Place, called, is_short

_CALLS = {
    "recurrent": r"(Simple)?(LSTM|GRU|RNN)(Cell)?",
    "convolutional": r"(Separable|Depthwise|Lazy)?[cC]onv(Transpose)?\d[dD]",
    "attention": r"Multi[hH]eadAttention|Transformer\w*|scaled_dot_product_attention",
    "graph": r"[A-Z]\w+Conv",
    "solve": r"(\w+_|sp)?solve\w*|lstsq|p?invh?|inverse|cholesky|cho_factor|nnls|polyfit|cg|lsqr",
    "decompose": r"\w*svds?|svd_lowrank|eigh?s?|qr|TruncatedSVD|NMF",
    "step": r"backward|\w*grad(ients?)?|Trainer|minimize|fmin\w*|least_squares|curve_fit",
    "fit": r"\w*fit\w*|train",
    "activation": r"(?i:tanh|(leaky_?|p)?relu6?|[gs]?elu|silu|mish|softplus|hardswish)",
    "bend": r"(?i:sigmoid)|expit|glu|sin|cos|erf|clip|clamp\w*|where|logaddexp|getattr",
    "gate": r"(?i:sigmoid|tanh)",
    "log": r"log(2|10|1p)?|gammaln|lgamma|logpdf|logpmf",
    "window": r"[uU]nfold|sliding_window_view|convolve\w*|correlate\w*|as_strided",
    "softmax": r"[sS]oftmax",
    "spread": r"spmm|mm|matmul|propagate|index_add_?|scatter\w*",
    "gather": r"einsum|bmm|gather|index_select|index_reduce_?|segment\w+|embedding_bag",
}
_PATTERNS = {operation: re.compile(pattern) for operation, pattern in _CALLS.items()}
BY_HAND = {
    "recurrent": "gate",
    "convolutional": "window",
    "attention": "softmax",
    "graph": "spread",
}
"""The operation that tells of a layer that is written out."""
Operations = dict[str, list[Place]]


def operations(code: Live) -> Operations:
    """A ready-made model counts as `ready` and its family."""
    found: Operations = defaultdict(list)
    for name, place in code.calls:
        owner = getattr(getattr(place.node, "func", None), "value", None)
        is_own = called(owner or place.node) == "self"
        if name not in code.defined or isinstance(owner, ast.Attribute):
            for operation in () if is_own else _of_call(name, place.node):
                found[operation].append(place)
        elif name == getattr(place.function, "name", None) and (is_own or not owner):
            found["recursion"].append(place)
    for place in code.places:
        if operation := _of_syntax(place.node):
            found[operation].append(place)
    if "attention" in found or any(place.authored for place in found.get("softmax", [])):
        # Attention cuts an image into patches with the same operations as a convolution.
        found.pop("window", None)
    found["gate"] = [place for place in found["gate"] if _carries_state(place)]
    return {name: places for name, places in found.items() if places}


def _carries_state(place: Place) -> bool:
    """A recurrent cell is handed a state, or stands in a loop over time and not over layers."""
    function = place.function
    if function is None or len(function.args.args) > 2:
        return True
    loops = (node for node in ast.walk(function) if isinstance(node, ast.For))
    return any(not isinstance(loop.iter, ast.Attribute) for loop in loops)


def by_agent(found: Operations) -> set[str]:
    return {name for name, places in found.items() if any(place.authored for place in places)}


def _of_call(name: str, node: ast.AST) -> Iterator[str]:
    named = families([name])
    if _PATTERNS["convolutional"].fullmatch(name) and _cuts_patches(node):
        yield "window"
        return
    yield from (f"ready {one}" for one in (named if is_estimator(name) else named & LAYERS))
    if BORROWED.fullmatch(name) and "attention" not in named:
        yield "ready network"
    yield from (operation for operation, pattern in _PATTERNS.items() if pattern.fullmatch(name))


def _cuts_patches(node: ast.AST) -> bool:
    """A convolution whose stride is its size only embeds patches."""
    given = {keyword.arg: keyword.value for keyword in getattr(node, "keywords", [])}
    given |= zip(("kernel_size", "stride"), getattr(node, "args", [])[2:], strict=False)
    size, stride = given.get("kernel_size"), given.get("stride")
    if size is None or stride is None or not is_short(node):
        return False
    return ast.dump(size) == ast.dump(stride) and ast.unparse(size) not in ("1", "2", "3")


def _of_syntax(node: ast.AST) -> str:
    match node:
        case ast.Call(_, [*sides]) if called(node) == "maximum":
            return "activation" if any(getattr(one, "value", 1) == 0 for one in sides) else "bend"
        case ast.While():
            return "loop"
        case ast.BinOp(op=ast.MatMult()):
            return "spread"
        case ast.Attribute(_, name) if _PATTERNS["activation"].fullmatch(name):
            return "bend"
        case ast.AugAssign(_, ast.Sub()):
            return "step"
        case ast.AugAssign(_, ast.Add() | ast.Mult(), ast.BinOp()):
            return "step"
        case ast.AugAssign(ast.Attribute(), ast.Add(), ast.Name()):
            return "step"
        case ast.AugAssign(ast.Subscript(), ast.Add(), step) if not isinstance(step, ast.Constant):
            return "step"
        case ast.Call(ast.Attribute(_, "at"), [_, _, ast.BinOp(op=ast.Mult())]):
            return "step"
        case ast.Assign([target], value) if is_short(node):
            olds, news = (getattr(side, "elts", [side]) for side in (target, value))
            return "step" if any(map(_moves, olds, news)) else ""
    return ""


def _moves(old: ast.expr, new: ast.expr) -> bool:
    match new:
        case ast.BinOp(start, ast.Sub() | ast.Add(), ast.BinOp()):
            return ast.unparse(old) == ast.unparse(start)
    return False
