"""Decision trees that are written out by hand, known by their cuts and their rounds."""

import ast
import re

from audit.work.live import Live, Place, called, is_short

_CUT = re.compile(r"\[(:|\w+), (\w{1,9})\] *(<=|>|<|>=) *[a-z]\w{0,9}\b(?![.(\[])")
_ANY_CUT = re.compile(r"\[:, [\w\[\]]{1,12}\] *[<>]=? *[a-z]")


def split_searches(code: Live) -> list[Place]:
    """Functions that hold each column against thresholds, and keep the best cut."""
    return [p for p in code.places if isinstance(p.node, ast.FunctionDef) and _searches_cuts(p)]


def _searches_cuts(function: Place) -> bool:
    text = "\n".join(line[:300] for line in function.lines[:100])
    cuts = _CUT.search(text) or ("quantile(" in text and "where(" in text)
    return bool(cuts and re.search(r"\b(arg)?m(ax|in)\(|best", text)) and "for " in text


def has_rounds(code: Live) -> bool:
    """Whether the cuts are summed over rounds, as boosting does. A few cuts may only bin inputs."""
    return any(
        re.search(r"in range\((n_)?(rounds|trees|stumps|stages)", one.code) for one in code.sources
    )


def boosting(code: Live) -> list[Place]:
    """Loops that keep a part and take it off what is left, in a file that cuts columns."""
    cutting = {source.path for source in code.sources if _ANY_CUT.search(source.code)}
    loops = (p for p in code.places if isinstance(p.node, ast.For) and p.source.path in cutting)
    return [loop for loop in loops if _is_stagewise(getattr(loop.node, "body", []))]


def _is_stagewise(body: list[ast.stmt]) -> bool:
    keeps = any(isinstance(one, ast.Expr) and called(one.value) == "append" for one in body)
    return keeps and any(map(_takes_off, filter(is_short, body)))


def _takes_off(statement: ast.stmt) -> bool:
    """A gradient step takes off a product of matrices. A tree's values are looked up."""
    match statement:
        case ast.AugAssign(ast.Name(), ast.Sub(), part):
            pass
        case ast.Assign([ast.Name(rest)], ast.BinOp(ast.Name(old), ast.Sub(), part)) if rest == old:
            pass
        case _:
            return False
    nodes = list(ast.walk(part))
    is_product = any(isinstance(one, ast.MatMult) or called(one) == "outer" for one in nodes)
    return not is_product and any(isinstance(one, ast.Call) for one in nodes)
