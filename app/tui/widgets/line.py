"""A line of toned text. All that the app draws passes through here, so none of it is markup."""

from collections.abc import Iterator, Sequence
from typing import Literal

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from app.text import plain

Tone = Literal["", "dim", "bold", "good", "bad", "warn", "live", "key", "cursor", "match"]
Span = tuple[str, Tone]
Line = str | Sequence[str | Span]
"""Plain text, or a list of pieces such as `["exit ", ("1", "bad")]`."""

# The terminal's own sixteen colours, which suit its background whether that is light or dark.
STYLES: dict[Tone, Style] = {
    "": Style(),
    "dim": Style(dim=True),
    "bold": Style(bold=True),
    "good": Style(color="green"),
    "bad": Style(color="red"),
    "warn": Style(color="yellow"),
    "live": Style(color="cyan"),
    "key": Style(color="cyan", bold=True),
    "cursor": Style(color="cyan", reverse=True),
    "match": Style(color="yellow", reverse=True),
}
LONGEST = 4000
"""Characters of one piece that are drawn. The rest is cut, and marked."""


def spans(line: Line) -> list[Span]:
    """The pieces of the line, each safe to draw on one row."""
    pieces = [line] if isinstance(line, str) else line
    toned: list[Span] = [(piece, "") if isinstance(piece, str) else piece for piece in pieces]
    return [(_one_row(text), tone) for text, tone in toned if text]


def _one_row(text: str) -> str:
    if len(text) > LONGEST:
        text = f"{text[:LONGEST]}… {len(text) - LONGEST:,} more characters"
    if text.isprintable():
        return text
    return " ".join(plain(text).expandtabs(4).splitlines())


def text_of(line: Line) -> str:
    return "".join(text for text, _ in spans(line))


def width_of(line: Line) -> int:
    return cell_len(text_of(line))


def toned(line: Line, tone: Tone) -> list[Span]:
    return [(text_of(line), tone)]


def fit(line: Line, width: int, right: bool = False) -> list[Span]:
    """The line padded, or cut with an ellipsis, to exactly `width` cells."""
    pieces = spans(line)
    spare = width - sum(cell_len(text) for text, _ in pieces)
    if spare >= 0:
        padding: Span = (" " * spare, "")
        return [padding, *pieces] if right else [*pieces, padding]
    kept: list[Span] = []
    room = width - 1
    for text, tone in pieces:
        if cell_len(text) > room >= 0:
            return [*kept, (set_cell_size(text, room) + "…", tone)]
        kept.append((text, tone))
        room -= cell_len(text)
    return []


def apart(left: Line, right: Line, width: int) -> list[Span]:
    """`left` and `right` at the two ends of a row. `left` is cut first."""
    return [*fit(left, max(0, width - width_of(right) - 1)), (" ", ""), *spans(right)]


def joined(parts: Sequence[Line], separator: str = " · ") -> list[Span]:
    """The parts that are not empty, with `separator` between them."""
    line: list[Span] = []
    for part in filter(None, map(spans, parts)):
        line += [(separator, "dim"), *part] if line else part
    return line


def wrap(line: Line, width: int, indent: int = 0) -> list[list[Span]]:
    """The line broken at spaces. Rows after the first start with `indent` spaces."""
    width = max(width, 2)
    indent = min(indent, width // 2)
    if width_of(line) <= width:
        return [spans(line)]
    rows: list[list[Span]] = [[]]
    used = 0
    for word, tone in _words(line, width - indent):
        if used + cell_len(word.rstrip(" ")) > width:
            rows.append([(" " * indent, "")])
            used = indent
        word = set_cell_size(word, min(cell_len(word), width - used))
        rows[-1].append((word, tone))
        used += cell_len(word)
    return rows


def _words(line: Line, longest: int) -> Iterator[Span]:
    for text, tone in spans(line):
        for word in text.replace(" ", " \0").split("\0"):
            for piece in chop_cells(word, longest):
                yield piece, tone


def paragraphs(text: str, tone: Tone = "") -> list[Line]:
    return [[(line, tone)] for line in text.splitlines()]


def marked(line: Line, needle: str) -> list[Span]:
    """The line with the first `needle` of each piece picked out, whatever its case."""
    pieces: list[Span] = []
    for text, tone in spans(line):
        start = text.lower().find(needle.lower()) if needle else -1
        end = start + len(needle)
        if start < 0:
            pieces.append((text, tone))
        else:
            pieces += [(text[:start], tone), (text[start:end], "match"), (text[end:], tone)]
    return pieces


def to_strip(line: Line, width: int) -> Strip:
    return Strip([Segment(text, STYLES[tone]) for text, tone in fit(line, width)], width)
