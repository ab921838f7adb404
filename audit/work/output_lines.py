"""The figures in a program's output, each with the words that say what it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.claims import NUMBER

MAX_LINE = 2000
_CELL = re.compile(r"[^\s|,]+")


class Sighting(NamedTuple):
    line: str
    number: re.Match[str]
    words: str
    """The text since the figure before it, or in a table its heading, in lower case."""


def sightings(output: str) -> Iterator[Sighting]:
    """Every figure with a decimal point or a per cent sign."""
    headings: list[str] = []
    for whole in output.split("\n"):
        line, start = whole[:MAX_LINE], 0
        numbers = [
            number
            for number in (NUMBER.finditer(line) if "." in line or "%" in line else ())
            if "." in number[0] or line.startswith("%", number.end())
        ]
        if not numbers:
            headings = _CELL.findall(line.lower()) if line.strip("-=+|: ") else headings
            continue
        columns = _columns(line, headings)
        for number in numbers:
            words, start = line[start : number.start()].lower(), number.end()
            yield Sighting(line, number, columns.get(number.start(), words))


def _columns(line: str, headings: list[str]) -> dict[int, str]:
    """The heading over each cell, by where it starts. Only the first cell may be a word."""
    cells = list(_CELL.finditer(line)) if len(headings) > 1 else []
    is_row = all(NUMBER.fullmatch(cell[0].rstrip("%")) for cell in cells[1:])
    if not is_row or not len(headings) <= len(cells) <= len(headings) + 1 or len(cells) < 3:
        return {}
    if not all(re.match(r"[a-z][\w@%()/-]*$", heading) for heading in headings):
        return {}
    label = "" if NUMBER.fullmatch(cells[0][0]) else cells[0][0].lower()
    pairs = zip(reversed(cells), reversed(headings), strict=False)
    return {cell.start(): f"{label} {heading} ".lstrip() for cell, heading in pairs}
