"""The lines of a PDF page, with where each word stands.

pypdf's own text drops the positions that tell which heading a cell is under, and often the
spaces between cells. So this follows the page's text operators, with pypdf's fonts.
"""

import math
import unicodedata
from dataclasses import dataclass, field, replace
from typing import Any

from pypdf import PageObject, mult
from pypdf.generic import ContentStream
from pypdf.generic._font import Font

MAX_OPERATORS = 300_000
"""For one page. A page with more is a drawing, and its rest is skipped."""
_MAX_FORM_DEPTH = 3
_IDENTITY = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0]
# Gaps, as shares of the font size.
_WORD_GAP = 0.13
_CELL_GAP = 0.52


@dataclass
class Word:
    text: str
    left: float
    right: float
    size: float
    apart: bool = False
    """Whether more than a space lies before it."""
    raised: bool = False


@dataclass
class Line:
    y: float
    size: float
    words: list[Word] = field(default_factory=list)
    turned: bool = False

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


@dataclass
class _State:
    matrix: list[float]
    font: Font | None = None
    size: float = 1
    leading: float = 0
    character_spacing: float = 0
    word_spacing: float = 0
    stretch: float = 1


class _Reader:
    def __init__(self, page: PageObject, fonts: dict[int, Font]) -> None:
        self.page, self.fonts = page, fonts
        self.lines: list[Line] = []
        self.state = _State(_IDENTITY)
        self.saved: list[_State] = []
        self.text_matrix = self.line_matrix = _IDENTITY
        self.space = 0.0
        self.budget = MAX_OPERATORS

    def read(self, content: Any, resources: Any, depth: int = 0) -> None:
        for operands, operator in ContentStream(content, self.page.pdf, "bytes").operations:
            self.budget -= 1
            if self.budget < 0:
                return
            try:
                self._obey(operator, operands, resources, depth)
            except (LookupError, TypeError, ValueError, AttributeError):
                continue  # viewers skip a malformed operator too

    def _obey(self, operator: bytes, operands: list[Any], resources: Any, depth: int) -> None:
        state = self.state
        if operator in (b"TJ", b"Tj"):
            self._show(operands[0] if operator == b"TJ" else operands)
        elif operator in (b"Td", b"TD"):
            state.leading = -float(operands[1]) if operator == b"TD" else state.leading
            self._move(float(operands[0]), float(operands[1]))
        elif operator in (b"T*", b"'", b'"'):
            self._move(0, -state.leading)
            self._show(operands[-1:])
        elif operator in (b"BT", b"Tm"):
            self.text_matrix = self.line_matrix = _matrix(operands or _IDENTITY)
        elif operator == b"Tf":
            resource = resources["/Font"][operands[0]].get_object()
            if id(resource) not in self.fonts:
                self.fonts[id(resource)] = Font.from_font_resource(resource)
            state.font, state.size = self.fonts[id(resource)], float(operands[1])
        elif operator == b"cm":
            state.matrix = mult(_matrix(operands), state.matrix)
        elif operator == b"q":
            self.saved.append(replace(state))
        elif operator == b"Q":
            self.state = self.saved.pop()
        elif operator == b"TL":
            state.leading = float(operands[0])
        elif operator == b"Tc":
            state.character_spacing = float(operands[0])
        elif operator == b"Tw":
            state.word_spacing = float(operands[0])
        elif operator == b"Tz":
            state.stretch = float(operands[0]) / 100
        elif operator == b"Do" and depth < _MAX_FORM_DEPTH:
            self._read_form(resources["/XObject"][operands[0]].get_object(), resources, depth)

    def _read_form(self, form: Any, resources: Any, depth: int) -> None:
        """Plots are forms too, and can be huge. One that could hold a table is small."""
        if form.get("/Subtype") != "/Form" or len(form.get_data()) > 60_000 * (1 + 9 * self.empty):
            return
        outer = self.state
        self.state = replace(
            outer, matrix=mult(_matrix(form.get("/Matrix", _IDENTITY)), outer.matrix)
        )
        self.read(form, form.get("/Resources", resources).get_object(), depth + 1)
        self.state = outer

    @property
    def empty(self) -> bool:
        return not self.lines

    def _move(self, x: float, y: float) -> None:
        self.text_matrix = self.line_matrix = mult([1, 0, 0, 1, x, y], self.line_matrix)

    def _show(self, items: list[Any]) -> None:
        state, font = self.state, self.state.font
        a, b, c, d, x, y = mult(self.text_matrix, state.matrix)
        scale = math.hypot(a, b)
        size = abs(state.size) * math.hypot(c, d)
        if font is None or scale == 0 or size == 0:
            return
        # Measured along the text, so that a table turned on its side reads like any other.
        start, height = (x * a + y * b) / scale, (y * a - x * b) / scale
        advance = 0.0
        for item in items:
            if not isinstance(item, bytes):
                advance -= float(item) / 1000 * state.size * state.stretch
                continue
            for code in font.decode(item):
                width = font.get_advance(code, font_size=state.size) / 1000 * state.stretch
                left = start + advance * scale
                text = "".join(font.get_unicode_characters(code))
                self._place(Word(text, left, left + width * scale, size), height, abs(b) > abs(a))
                spacing = state.character_spacing + (state.word_spacing if code == " " else 0)
                advance += width + spacing * state.stretch
        self.text_matrix = mult([1, 0, 0, 1, advance, 0], self.text_matrix)

    def _place(self, glyph: Word, y: float, turned: bool) -> None:
        if not glyph.text.strip():
            self.space = glyph.right - glyph.left
            return
        if glyph.text == "|" and self.space:
            return  # a rule between cells, which leaves a wide gap
        space, self.space = self.space, 0.0
        line = self.lines[-1] if self.lines else None
        if line is None or not _continues(line, glyph, y, turned):
            self.lines.append(Line(y, glyph.size, [glyph], turned))
            return
        last = line.words[-1]
        gap, size = glyph.left - last.right, max(glyph.size, last.size)
        # A subscript, as in a spread set small, is a word of its own. Small capitals are not.
        shrinks = glyph.size < 0.85 * last.size and (
            abs(y - line.y) > 0.05 * size or last.text[-1].isdigit()
        )
        if gap > _WORD_GAP * size or space or shrinks:
            glyph.apart = gap > max(_CELL_GAP * size, 1.4 * space)
            glyph.raised = shrinks and y - line.y > 0.15 * size
            line.words.append(glyph)
        else:
            last.text, last.right = last.text + glyph.text, glyph.right


def _continues(line: Line, glyph: Word, y: float, turned: bool) -> bool:
    size = max(line.size, glyph.size)
    level = abs(y - line.y) < (0.5 if glyph.size != line.size else 0.3) * size
    return level and turned == line.turned and glyph.left > line.words[-1].right - 2 * size


def _matrix(operands: Any) -> list[float]:
    return [float(operands[index]) for index in range(6)]


def read_lines(page: PageObject, fonts: dict[int, Font]) -> list[Line]:
    """In the order that they are drawn, which keeps columns and tables apart."""
    reader = _Reader(page, fonts)
    if (content := page.get_contents()) is not None:
        reader.read(
            content, page.get("/Resources", {}).get_object() if "/Resources" in page else {}
        )
    for line in reader.lines:
        for word in line.words:
            word.text = unicodedata.normalize("NFKC", word.text.encode(errors="ignore").decode())
    return reader.lines
