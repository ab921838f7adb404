"""Strings and paths, and the figures that are formatted into them."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from audit.flow import names, roles
from audit.flow.values import GAP, UNKNOWN, Figure, Value, constant, gather

if TYPE_CHECKING:
    from audit.flow.machine import Machine

MAX_TEXT = 4000
MAX_FIGURES = 40
_PERCENT = re.compile(r"%(?:\(\w+\))?[-+ #0-9.]*[a-zA-Z]")
_BRACES = re.compile(r"\{(\w*)[^{}]*\}")
_WRITTEN_OUT = re.compile(r"(?<![\w.])\d{1,6}\.\d{1,12}")


def joined(machine: Machine, parts: list[Value], separator: str = "") -> Value:
    """The parts as one string. Each part that is not text becomes a figure."""
    whole, exact = "", True
    figures: list[Figure] = []
    for part in parts:
        if part.text or part.const == "":
            figures += [f._replace(words=whole[-80:] + f.words) for f in part.figures]
            whole += part.text
        else:
            is_metric = names.is_metric(whole[-40:].rpartition(GAP)[2])
            shown = roles.as_score(part, machine.site) if is_metric else part
            figures.append(Figure(whole[-120:], shown, machine.site))
            whole += str(part.const) if type(part.const) is int else GAP
        exact = exact and type(part.const) in (str, int)
        whole = (whole + separator)[:MAX_TEXT]
    whole = whole.removesuffix(separator)
    const = whole if exact else UNKNOWN
    return Value(gather(parts).marks, const, whole, figures=tuple(figures[:MAX_FIGURES]))


def percent(machine: Machine, template: Value, values: Value) -> Value:
    pieces = _PERCENT.split(template.text)
    return _filled(machine, pieces, list(values.items or [values] * (len(pieces) - 1)))


def formatted(
    machine: Machine, template: Value, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    pieces = _BRACES.split(template.text)
    by_name = {str(index): value for index, value in enumerate(arguments)} | keywords
    fallback = gather([*arguments, machine.opaque()])
    values = [by_name.get(name or str(index), fallback) for index, name in enumerate(pieces[1::2])]
    return _filled(machine, pieces[::2], values)


def _filled(machine: Machine, pieces: list[str], values: list[Value]) -> Value:
    parts = [constant(pieces[0])]
    for value, piece in zip(values, pieces[1:], strict=False):
        parts += [value, constant(piece)]
    return joined(machine, parts)


def path(parts: list[Value]) -> Value:
    whole = posixpath.join("", *(part.text or GAP for part in parts))[:MAX_TEXT]
    return replace(constant(whole), marks=gather(parts).marks, const=UNKNOWN)


def report(machine: Machine, value: Value, file: str = "", words: str = "") -> None:
    """Records each figure in something that is printed or written."""
    for figure in value.figures:
        machine.record("report", figure.value, text=figure.words, path=file, site=figure.site)
        if figure.value.fields:
            report(machine, figure.value, file)
    for number in _WRITTEN_OUT.finditer(value.text[:MAX_TEXT]):
        before = value.text[: number.start()].rpartition("\n")[2]
        machine.record("report", constant(float(number[0])), text=before[-120:], path=file)
    # The strings of a record say what its figures are, as in {"split": "test", "mae": 0.3}.
    words += "".join(f" {part.text}" for part in value.fields.values() if names.is_split(part.text))
    for key, part in value.fields.items():
        if not (part.text or part.fields):
            shown = roles.as_score(part, machine.site) if names.is_metric(key) else part
            machine.record("report", shown.plus(value.marks), text=f"{words} {key}", path=file)
        report(machine, part, file, f"{words} {key}")
    for part in [value.element] if value.element else value.items or ():
        if part.text or part.fields:
            report(machine, part, file, words)
