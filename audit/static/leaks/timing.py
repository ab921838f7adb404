"""How far along a series an operation moves its values. None where that cannot be told."""

import ast
import math
import re

from audit.static.leaks.amounts import Amounts
from audit.static.leaks.code import Code, argument, number, word

LAGS = re.compile(r"shift\w*|roll|(\w+_)?(lag|lags|lagged|past|prev|previous|delay|delayed|ago)")
LIBRARIES = {"np", "numpy", "pd", "torch", "signal", "ndimage", "fft", "linalg", "add", "math"}
WINDOWS = {"rolling", "ewm", "expanding"}
_BOTH_WAYS = {"gradient", "savgol_filter", "filtfilt", "sosfiltfilt", "medfilt", "median_filter"}
_BOTH_WAYS |= {"gaussian_filter1d", "uniform_filter1d", "gaussian_filter", "uniform_filter"}
_BOTH_WAYS |= {"seasonal_decompose", "STL", "lowess", "hpfilter", "detrend", "wiener", "hilbert"}
_BOTH_WAYS |= {"rfft", "fft", "UnivariateSpline", "maximum_filter1d", "minimum_filter1d"}
_NEARBY = {"gradient", "medfilt", "median_filter", "maximum_filter1d", "minimum_filter1d"}
WHOLE_RECORD = _BOTH_WAYS - _NEARBY - {"savgol_filter", "uniform_filter1d", "uniform_filter"}
"""No lag makes up for these."""
FAR = 1000
"""A lag of unknown size is taken to be long enough."""
_MOVES = WINDOWS | _BOTH_WAYS | {"diff", "pct_change", "convolve"}
_SPELT = {"two": 2, "three": 3, "four": 4, "six": 6, "seven": 7, "twelve": 12}
_HORIZON = re.compile(
    rf"\b(\d{{1,3}}|{'|'.join(_SPELT)})[- ](?:hour|day|week|month|step|h)s?[- ](?:ahead|horizon)"
)
_LAG_SETTING = re.compile(r"(?:lags?|lead|horizon|shift)\w{0,9}[\"' :=(\[]{1,9}(\d{1,3})\b")


def moves(call: ast.Call) -> bool:
    return word(call.func) in _MOVES or bool(LAGS.fullmatch(word(call.func)))


def reach(amounts: Amounts, call: ast.Call, is_receiver: bool) -> float | None:
    """How many rows later than its own a row of the result reads."""
    name, first = word(call.func), 0 if is_receiver else 1
    options = {one.arg: getattr(one.value, "value", None) for one in call.keywords}
    amount = argument(call, first, "periods", "shift", "window", "k", "lag", "n")
    size = number(amount)
    if isinstance(amount, ast.Name) and LAGS.fullmatch(name):
        size = amounts.known(amount)
    if name in _BOTH_WAYS:
        return None if "origin" in options else math.inf if name in WHOLE_RECORD else 1
    if name in WINDOWS:
        if options.get("center") is True:
            return 1 if size is None else size // 2
        return -1 if options.get("closed") in ("left", "neither") else 0
    if name == "convolve":
        mode = word(argument(call, 2, "mode"))
        weights = amounts.code.origins(argument(call, 1) or call, 2)
        if any(number(one) == 0 or word(one) == "zeros" for one in weights):
            return None
        return {"same": 1, "valid": None}.get(mode, 0)
    if name in ("diff", "pct_change"):
        # An array's differences are fewer than its rows, so what follows lines them up.
        return max(0, -(size or 0)) if is_receiver or "prepend" in options else None
    if amount is None:
        return -1
    if size is None:
        return 1 if isinstance(amount, ast.UnaryOp) and name == "shift" else None
    return -size


def padding(code: Code, items: ast.expr) -> int:
    """The rows that `np.r_[0, series]` or `np.concatenate([[0], series])` puts before a series."""
    joiner = code.parent[items]
    name = word(getattr(joiner, "func", None) or getattr(joiner, "value", None))
    match getattr(items, "elts", None):
        case [lead, _] if name in ("r_", "concatenate", "cat"):
            cells = getattr(lead, "elts", [lead])
            return len(cells) * all(number(cell) is not None for cell in cells)
    return 0


def horizon(task: str, code: str) -> int:
    """How many rows ahead a forecast is, if the task says so and the given lags keep to it."""
    said = {_SPELT.get(one) or int(one) for one in _HORIZON.findall(task.lower())}
    said |= {24} if re.search(r"day[- ]ahead", task.lower()) else set()
    lags = {int(one) for one in _LAG_SETTING.findall(code.lower())}
    return min(said & lags, default=1) or 1


def clocks(code: Code) -> set[str]:
    """The `t` of `series[t - k]` and `series[:, t - k : t]`, and the times that it loops over."""
    found = set()
    for key in (node.slice for node in code.nodes if isinstance(node, ast.Subscript)):
        for part in getattr(key, "elts", [key]):
            time = part = part.lower if isinstance(part, ast.Slice) else part
            while isinstance(time, ast.BinOp) and isinstance(time.op, ast.Sub):
                time = time.left
            if isinstance(time, ast.Name) and time is not part:
                found.add(time.id)
    loops = (loop for node in code.nodes for loop in getattr(node, "generators", ()))
    times = (loop.iter for loop in loops if word(loop.target) in found)
    return found | {one.id for one in times if isinstance(one, ast.Name)}


def past_clock(key: ast.expr, clocks: set[str]) -> float | None:
    """How far past the time `t` a key such as `t - 1` or `:t + 1` reads."""
    if isinstance(key, ast.Slice):
        end = past_clock(key.upper, clocks) if key.upper else None
        return None if end is None else end - 1
    if isinstance(key, ast.Name):
        return 0 if key.id in clocks else None
    if not isinstance(key, ast.BinOp) or word(key.left) not in clocks:
        return None
    size = number(key.right)
    sign = {ast.Add: 1, ast.Sub: -1}.get(type(key.op))
    return sign * size if sign and size is not None else None


def keeps_rows(key: ast.expr) -> bool:
    """Whether a key adds an axis, or only trims a result to a length, as in `[:len(v)]`."""
    if not isinstance(key, ast.Slice) or key.lower:
        return isinstance(key, ast.Constant) and key.value is None
    return not key.upper or (isinstance(key.upper, ast.Call) and word(key.upper.func) == "len")
