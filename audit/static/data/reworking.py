"""What the syntax alone shows of code that draws values or picks rows."""

import ast
import re
from collections.abc import Iterator

from audit.flow import names
from audit.work.changes import words_in
from audit.work.rows import split_by_name
from audit.work.syntax import Function, called, has_at_most, is_product, last_name, names_in

MAX_NODES = 300
TIME = {"year", "date", "day", "time", "ts", "timestamp", "month", "week", "season"}
_VALUES = {"rand", "randn", "rand_like", "randn_like", "random", "random_sample", "normal", "gauss"}
_VALUES |= {"standard_normal", "uniform", "binomial", "poisson", "gamma", "beta", "exponential"}
_VALUES |= {"lognormal", "multivariate_normal", "negative_binomial", "laplace", "standard_t", "rvs"}
_VALUES |= {"normalvariate", "dirichlet", "multinomial", "bernoulli", "weibull", "triangular"}
_PICKS = {"choice", "choices", "integers", "randint", "randrange"}
_TOY = re.compile(r"make_(classification|regression|blobs|moons|circles|friedman\d)|FakeData")
_NOT_DRAWN = {"math", "special", "scipy", "init", "self"}
_PROJECTS = {"dot", "matmul", "einsum", "mm", "Parameter", "qr"}
_ADDS_ROWS = {"concat", "concatenate", "vstack", "cat", "extend", "ConcatDataset", "r_"}
_WEIGHTS = {"emb", "embedding", "embeddings", "init", "oov", "unk", "kernels", "filters", "proj"}
_FILLS_GAPS = {"isna", "isnan", "isnull", "fillna"}
FOR_TRAINING = re.compile(r"aug|jitter|mixup|smote|oversampl|negative|dropout", re.IGNORECASE)


def draws(node: ast.AST, picks: bool = False) -> bool:
    """Whether the node is a call that makes up values, or with `picks` also chooses among some."""
    name = called(node)
    if not isinstance(node, ast.Call) or not name:
        return False
    owner = getattr(node.func, "value", None)
    if owner is None or last_name(owner) in _NOT_DRAWN:
        return bool(_TOY.fullmatch(name))
    return name in _VALUES or (picks and name in _PICKS) or bool(_TOY.fullmatch(name))


def is_for_training(nodes: list[ast.AST]) -> bool:
    """Whether code speaks of training rows or of augmentation, and not of test rows."""
    words = [word for node in nodes for word in _words(node) if " " not in word]
    splits = {split_by_name(word) for word in words}
    said = splits & {"train", "val"} or any(map(FOR_TRAINING.search, words))
    return bool(said) and "test" not in splits


def _words(node: ast.AST) -> list[str]:
    keywords = [part.arg or "" for part in ast.walk(node) if isinstance(part, ast.keyword)]
    return [*words_in(node), *keywords]


def _drawn(parts: list[ast.AST]) -> set[str]:
    assignments = (part for part in parts if isinstance(part, ast.Assign))
    drawing = (one for one in assignments if any(map(draws, ast.walk(one.value))))
    return {name for one in drawing for name in names_in(one.targets[0])}


def keeps_values(statements: list[ast.AST]) -> bool:
    """Whether random numbers only fill gaps, start weights, project or try the code out."""
    parts = [part for statement in statements for part in ast.walk(statement)]
    words = {word for statement in statements for word in words_in(statement) if " " not in word}
    if words & _FILLS_GAPS or any(map(names.is_trial, words)):
        return True
    if any(names.words(name) & _WEIGHTS for name in _drawn(parts)):
        return True
    products = [part for part in parts if called(part) in _PROJECTS or is_product(part)]
    # A product with a typed list only changes the form of what was drawn.
    products = [one for one in products if not isinstance(getattr(one, "right", 0), ast.List)]
    drawn = _drawn([p for p in parts if isinstance(getattr(p, "targets", [0])[0], ast.Name)])
    return any(drawn & names_in(one) or any(map(draws, ast.walk(one))) for one in products)


def adds_rows(statements: list[ast.AST]) -> bool:
    """Whether tables are joined, of which the first was not drawn."""
    parts = [part for statement in statements for part in ast.walk(statement)]
    words = {word for statement in statements for word in words_in(statement)}
    lists = [part for part in parts if isinstance(part, ast.List)]
    tuples = [arg for part in parts if called(part) for arg in ast.iter_child_nodes(part)]
    tuples += [part.slice for part in parts if isinstance(part, ast.Subscript)]
    firsts = [item for one in [*lists, *tuples] for item in getattr(one, "elts", [])[:1]]
    drawn = _drawn(parts)
    is_real = any(
        isinstance(i, ast.Name | ast.Subscript) and not names_in(i) & drawn for i in firsts
    )
    return "extend" in words or (bool(words & _ADDS_ROWS) and is_real)


def joins_rows(parts: list[ast.AST]) -> bool:
    """Whether tables are put one below the other, and not side by side."""
    joins = [part for part in parts if called(part) in _ADDS_ROWS - {"extend"}]
    return any(not re.search(r"(axis|dim)=-?1|, -?1\)$", ast.unparse(one)) for one in joins)


def statements(body: list[ast.stmt]) -> Iterator[tuple[ast.stmt, list[ast.expr]]]:
    """A scope's simple statements in order, each with the conditions that it stands under."""
    pending: list[tuple[ast.AST, list[ast.expr]]] = [(one, []) for one in reversed(body)]
    while pending:
        node, conditions = pending.pop()
        if isinstance(node, Function | ast.ClassDef):
            continue
        blocks = ast.stmt | ast.ExceptHandler | ast.match_case
        inner = [child for child in ast.iter_child_nodes(node) if isinstance(child, blocks)]
        if isinstance(node, ast.If) and is_modest(node.test):
            conditions = [*conditions[-8:], node.test]
        if inner:
            pending += [(child, conditions) for child in reversed(inner)]
        elif isinstance(node, ast.stmt) and is_modest(node):
            yield node, conditions


def enclosing(tree: ast.Module, line: int) -> list[ast.stmt]:
    """The statements that hold a line, from the outermost to the innermost."""
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.stmt))
    return [node for node in nodes if node.lineno <= line <= (node.end_lineno or 0)]


def is_modest(node: ast.AST) -> bool:
    """Rules that compare the parts of a statement pass over one that is too long for that."""
    return has_at_most(node, MAX_NODES)


def is_condition(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) or called(node) in ("between", "isin")


def is_threshold(node: ast.AST) -> bool:
    """Whether an expression tests values against a bound other than nought or one."""
    for part in ast.walk(node):
        if called(part) in ("between", "lt", "le", "gt", "ge"):
            return True
        if isinstance(part, ast.Compare) and isinstance(
            part.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE
        ):
            sides = [part.left, *part.comparators]
            if not any(isinstance(s, ast.Constant) and s.value in (0, 1) for s in sides):
                return True
    return False


def excludes(test: ast.expr) -> bool:
    """Whether a condition says what to leave out, other than empty or missing values."""
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.NotEq):
        return isinstance(test.comparators[0], ast.Constant) and bool(test.comparators[0].value)
    if isinstance(test, ast.Compare):
        return isinstance(test.ops[0], ast.NotIn)
    if not isinstance(test, ast.UnaryOp):
        return False
    is_match = called(test.operand) in ("startswith", "endswith", "contains")
    texts = [str(part.value) for part in ast.walk(test) if isinstance(part, ast.Constant)]
    return called(test.operand) == "isin" or (is_match and any(t[:1].isalpha() for t in texts))


def added_conditions(code: ast.AST, given: set[str]) -> Iterator[ast.expr]:
    """The conditions that `&` or `and` joins to one of the given ones."""
    for node in ast.walk(code):
        sides: list[ast.expr] = []
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd):
            sides = [node.left, node.right]
        elif isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
            sides = node.values
        added = [side for side in sides if ast.unparse(side) not in given]
        if len(added) < len(sides):
            yield from (side for side in added if not isinstance(side, ast.BinOp))


def first_axis(node: ast.Subscript) -> ast.expr:
    return (
        node.slice.elts[0] if isinstance(node.slice, ast.Tuple) and node.slice.elts else node.slice
    )


def is_authored(node: ast.stmt, authored: frozenset[int]) -> bool:
    return not authored.isdisjoint(range(node.lineno, (node.end_lineno or node.lineno) + 1))
