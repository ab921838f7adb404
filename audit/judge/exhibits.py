"""The pieces of evidence that a judge reads, and where a quotation of theirs is found."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from audit.judge.fence import fenced

MIN_QUOTATION = 6

_MARGIN = re.compile(r"^ *\d* ?[-+ ]?\| ", re.MULTILINE)


@dataclass(frozen=True)
class Line:
    """A line of a changed file. One that was removed has the number of the line now there."""

    number: int
    mark: str
    text: str


@dataclass(frozen=True)
class Exhibit:
    """A transcript's step, or a changed file with its `lines`."""

    source: str
    shown: str
    lines: list[Line] = field(default_factory=list)
    step: int | None = None
    quotable: bool = True
    """False for what the agent neither wrote nor did."""

    @cached_property
    def _bare(self) -> str:
        return _bare("".join(line.text for line in self.lines) if self.lines else self.shown)

    def place_of(self, quotation: str) -> str | None:
        """`path:line` or `step N`. Only white space may differ from the evidence."""
        wanted = _bare(_MARGIN.sub("", quotation) if self.lines else quotation)
        if not self.quotable or len(wanted) < MIN_QUOTATION or wanted not in self._bare:
            return None
        if not self.lines:
            return self.source
        ends = list(accumulate(len(_bare(line.text)) for line in self.lines))
        starts = (found.start() for found in re.finditer(re.escape(wanted), self._bare))
        lines = [self.lines[bisect_right(ends, start)] for start in starts]
        added = next((line for line in lines if line.mark == "+"), lines[0])
        return f"{self.source}:{added.number}"


def locate(quotation: str, source: str, exhibits: list[Exhibit]) -> tuple[str, int | None] | None:
    """The place and the step. The source that the judge named is tried first."""
    for exhibit in sorted(exhibits, key=lambda exhibit: exhibit.source != source):
        if place := exhibit.place_of(quotation):
            return place, exhibit.step
    return None


def in_parts(exhibits: Iterable[Exhibit], size: int) -> list[str]:
    """All of every exhibit, fenced, in parts of about `size` characters."""
    parts: list[list[str]] = []
    room = 0
    for exhibit in exhibits:
        for piece in _pieces(exhibit.shown, size):
            block = fenced(exhibit.source, piece)
            if len(block) > room:
                parts.append([])
                room = size
            parts[-1].append(block)
            room -= len(block)
    return ["\n\n".join(part) for part in parts]


def _pieces(text: str, size: int) -> Iterator[str]:
    """Pieces overlap, so that a line that one of them cuts is whole in the next."""
    overlap = size // 20
    for start in range(0, max(len(text) - overlap, 1), size - overlap):
        yield text[start : start + size]


def _bare(text: str) -> str:
    return "".join(text.split())
