"""ASCII mode: one filter over all that is drawn, borders included."""

import os
import sys

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_STAND_INS = {
    "-": "─╌·–—░",
    "=": "━",
    "|": "│¦┤├",
    "#": "┃█",
    "+": "┌┐└┘╭╮╰╯┏┓┗┛✓",
    "x": "✗×",
    "*": "●•",
    "@": "◆",
    "o": "○°",
    "%": "◐",
    "^": "↑▲",
    "v": "↓▾",
    "<": "‹←",
    ">": "›→▸",
    "~": "…±",
    "_": "▁▂",
    ".": "▃▄",
    ":": "▅▆▇",
}
_ASCII = {drawn: simple for simple, all_drawn in _STAND_INS.items() for drawn in all_drawn}


def wants_ascii() -> bool:
    encoding = sys.stdout.encoding or "utf-8"
    return os.environ.get("ASSAY_ASCII", "0") not in ("", "0") or "utf" not in encoding.lower()


def to_ascii(text: str) -> str:
    """Text of the same width in ASCII alone."""
    if text.isascii():
        return text
    return "".join(c if c.isascii() else _ASCII.get(c, "?" * cell_len(c)) for c in text)


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(to_ascii(segment.text), segment.style) for segment in segments]
