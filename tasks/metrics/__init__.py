"""The built-in metrics. Each is one module of this package, with the object `METRIC`.

Reading a task.toml loads its metrics, so the modules import NumPy only when they measure.
"""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Column = NDArray[Any]

NAMES = tuple(sorted(module.name for module in pkgutil.iter_modules(__path__)))


@dataclass(frozen=True)
class Measurement:
    value: float
    effects: Column
    """Each row's influence: to first order, the metric moves as the mean of these does."""


@dataclass(frozen=True)
class BuiltinMetric:
    measure: Callable[[Column, Column], Measurement]
    """Takes labels, then predictions. Raises ValueError where the labels leave it undefined."""
    direction: Literal["max", "min"]
    reads: Literal["classes", "ranking", "numbers"]
    """Class codes on both sides; class codes against scores; or a row of numbers on both sides."""
    lowest: float = 0.0
    highest: float = float("inf")


def builtin(name: str) -> BuiltinMetric:
    metric: BuiltinMetric = importlib.import_module(f"{__name__}.{name}").METRIC
    return metric
