"""From the text of labels and predictions to a built-in metric and its standard error."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from tasks.answers import InvalidAnswers
from tasks.metrics import Measurement, builtin

if TYPE_CHECKING:
    from tasks.metrics import Column

T = TypeVar("T")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,9})?", re.ASCII | re.IGNORECASE)
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE)


def measure(
    name: str, ids: Sequence[str], labels: Sequence[str], predictions: Sequence[str]
) -> Measurement:
    metric = builtin(name)
    if metric.reads == "classes":
        both = _class_codes([*ids, *ids], [*labels, *predictions])
        truth, guess = np.split(both, 2)
    elif metric.reads == "ranking":
        truth, guess = _class_codes(ids, labels), _number_rows(ids, predictions, 1)[:, 0]
    else:
        width = labels[0].count(",") + 1
        truth, guess = _number_rows(ids, labels, width), _number_rows(ids, predictions, width)
    with np.errstate(all="ignore"):
        measurement = metric.measure(truth, guess)
    if not math.isfinite(measurement.value):
        raise InvalidAnswers(f"holds numbers so large that {name} overflows.")
    return measurement


def check_labels(name: str, ids: Sequence[str], labels: Sequence[str]) -> None:
    """Raise ValueError unless the metric `name` can be measured on these labels."""
    is_ranking = builtin(name).reads == "ranking"
    measure(name, ids, labels, ["0"] * len(ids) if is_ranking else labels)


def standard_error(effects: Column, in_time_order: bool) -> float | None:
    """How far the metric would move on another sample of as many rows.

    Neighbours in time are alike, so there it is the spread that a circular block bootstrap
    converges to. With blocks of one row, that is the usual standard error of a mean.
    """
    rows = len(effects)
    if rows < 2:
        return None
    block = math.isqrt(rows) if in_time_order else 1
    with np.errstate(all="ignore"):
        centred = effects - effects.mean()
        running = np.concatenate([[0], centred, centred[: block - 1]]).cumsum()
        block_sums = running[block:] - running[:-block]
        error = math.sqrt((block_sums**2).mean() / block / (rows - block))
    return error if math.isfinite(error) else None


def _parse_each(parse: Callable[[str], T], ids: Sequence[str], texts: Sequence[str]) -> list[T]:
    values = []
    for key, text in zip(ids, texts, strict=True):
        try:
            values.append(parse(text))
        except ValueError as error:
            raise InvalidAnswers(f"has {text[:40]!r} for id {key[:30]!r}, {error}") from None
    return values


def _number(text: str) -> float:
    if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text)):
        raise ValueError("which is not a finite number.")
    return value


def _number_rows(ids: Sequence[str], texts: Sequence[str], width: int) -> Column:
    def parse_row(text: str) -> float | list[float]:
        is_list = text.startswith("[") and text.endswith("]")
        if width == 1:
            return _number(text[1:-1].strip() if is_list else text)
        if not is_list or text.count(",") + 1 != width:
            raise ValueError(f"which is not a list of {width} numbers, like [0.5, 1.5].")
        return [_number(part.strip()) for part in text[1:-1].split(",")]

    numbers = _plain_numbers(texts) if width == 1 else None
    if numbers is None:
        numbers = np.array(_parse_each(parse_row, ids, texts))
    return numbers.reshape(len(ids), width)


def _plain_numbers(texts: Sequence[str]) -> Column | None:
    """The usual case, parsed all at once. None if any text needs a closer look."""
    if not re.fullmatch(r"[0-9eE.+-]*", "".join(texts)):
        return None
    try:
        numbers = np.array(texts, dtype=float)
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None


def _class(text: str) -> Decimal | str:
    """Numbers compare by exact value, so 1 and 1.0 are one class. All else compares as text."""
    if _NUMBER.fullmatch(text):
        _number(text)
        return Decimal(text)
    if not text or _NOT_FINITE.fullmatch(text):
        raise ValueError("which is not a class.")
    return text


def _class_codes(ids: Sequence[str], texts: Sequence[str]) -> Column:
    """Number the classes from 0 in sorted order, numbers before words."""
    an_id_of = dict(zip(texts, ids, strict=True))
    classes = _parse_each(_class, list(an_id_of.values()), list(an_id_of))
    ordered = sorted(set(classes), key=lambda value: (isinstance(value, str), value))
    code_of_class = {value: code for code, value in enumerate(ordered)}
    code_of = {text: code_of_class[value] for text, value in zip(an_id_of, classes, strict=True)}
    return np.array([code_of[text] for text in texts])
