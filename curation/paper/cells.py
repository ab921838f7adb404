"""Cuts a line of a page into the cells of a table row."""

import re
from dataclasses import dataclass
from itertools import chain

from curation.figures import NUMBER, Figure, parse_figure, tidy
from curation.paper.layout import Line, Word

_MARKS = r"[*†‡§♦•◦↑↓+]"
_FIGURE = re.compile(rf"[~≈<>]?[-+]?{NUMBER}(?:%|[kKMBG])?{_MARKS}*(?:[±(].*)?")
_MISSING = re.compile(r"(?i)-+|[*/×?]|n\.?/?[ar]\.?|oo[mt]|nan|fail(?:ed)?")
_ASIDE = re.compile(rf"\(?[±↑↓].*|\([-+]?{NUMBER}%?[↑↓]?\)|%|[†‡§•◦]+|[(\[][-.\d]+,.*")
_LABEL_AND_FIGURES = r"(.*[)\]]|[A-Z][a-z]{2,}|.*[A-Za-z](?=\d+\.\d+(?:±|\.\d+\.)))(\d+\.\d[\d.±]*)"
_TOO_EXACT_FOR_A_NAME = re.compile(r"\d\d\.\d|\.\d\d|±")
_DECIMAL = re.compile(r"\d\.\d")


@dataclass
class Cell:
    text: str
    left: float
    right: float
    y: float = 0
    apart: bool = False
    figure: Figure | None = None
    missing: bool = False

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def holds_place(self) -> bool:
        return self.figure is not None or self.missing


def phrases(line: Line) -> list[Cell]:
    """The line's words, joined wherever only a space parts them."""
    cells: list[Cell] = []
    for word in line.words:
        if cells and not word.apart:
            joint = "" if word.raised and word.text.isdigit() else " "
            cells[-1].text += joint + word.text
            cells[-1].right = word.right
        else:
            cells.append(Cell(word.text, word.left, word.right, line.y, word.apart))
    return cells


def row_cells(line: Line) -> list[Cell]:
    """Each figure with its spread, each mark for a missing one, and the text between."""
    cells: list[Cell] = []
    size = line.size
    for word in chain.from_iterable(map(_unglue, line.words)):
        last = cells[-1] if cells else None
        if last is not None and last.figure is not None and _belongs(last, word, size):
            if not word.raised or not word.text[0].isdigit():
                bare = word.text[0].isdigit() and not last.text.endswith(("±", "(", "↑", "↓", ","))
                last.text += f" ± {word.text}" if bare else f" {word.text}"
                last.figure = parse_figure(last.text)
            last.right = word.right
            continue
        cell = Cell(word.text, word.left, word.right, line.y, word.apart)
        size = word.size
        if _FIGURE.fullmatch(word.text) and not word.raised:
            cell.figure = parse_figure(word.text)
        cell.missing = bool(_MISSING.fullmatch(word.text)) and not word.raised
        if last and last.text == "-" and cell.figure and word.left - last.right < 0.2 * size:
            last.text = f"-{word.text}"
            last.right, last.figure, last.missing = word.right, parse_figure(last.text), False
        else:
            cells.append(cell)
    return _join_text(cells)


def _belongs(cell: Cell, word: Word, size: float) -> bool:
    """Whether the word is the spread or a remark of the figure before it."""
    unfinished = cell.text.endswith("±") or any(
        cell.text.count(opening) > cell.text.count(closing) for opening, closing in ("()", "[]")
    )
    small = word.size < 0.85 * size and not word.apart
    return unfinished or small or word.text == "(" or bool(_ASIDE.fullmatch(word.text))


def _join_text(cells: list[Cell]) -> list[Cell]:
    """Words become phrases. A number inside one, as in `ResNet 50` or `Li, 2020`, is text."""
    spaced = any(cell.apart for cell in cells)
    joined: list[Cell] = []
    for index, cell in enumerate(cells):
        after = cells[index + 1] if index + 1 < len(cells) else None
        after_text = bool(joined) and not joined[-1].holds_place and not cell.apart
        before_text = after is not None and not after.holds_place and not after.apart
        rest_apart = spaced and (after is None or after.apart)
        ends_name = after_text and rest_apart and not _TOO_EXACT_FOR_A_NAME.search(cell.text)
        if ends_name or (before_text and (cell.text != "/" or after_text)):
            cell.figure, cell.missing = None, False
        if cell.text == "/" and not cell.apart and joined and joined[-1].holds_place:
            continue
        if after_text and not cell.holds_place:
            touching = abs(cell.left - joined[-1].right) < 0.3 and cell.text[0].isdigit()
            joined[-1].text += cell.text if touching else f" {cell.text}"
            joined[-1].right = cell.right
        else:
            joined.append(cell)
    return joined


def _unglue(word: Word) -> list[Word]:
    """Parts `93.0/90.7`, and figures that lost the spaces between them, as `79.474.086.6` did."""
    text = tidy(word.text)
    parts = [text]
    if re.fullmatch(rf"(?:{NUMBER}|-)%?(?:/(?:{NUMBER}|-)%?)+", text) and _DECIMAL.search(text):
        parts = text.split("/")
    elif re.fullmatch(r"[\d.±%]{6,200}", text) and text.count(".") > 1 + text.count("±"):
        parts = _split_run(text) or parts
    elif match := re.fullmatch(_LABEL_AND_FIGURES, text):
        parts = [match[1], *(_split_run(match[2]) or [match[2]])]
    step = (word.right - word.left) / max(len(text), 1)
    words, left = [], word.left
    for part in parts:
        words.append(Word(part, left, left + step * len(part), word.size, word.apart, word.raised))
        left += step * len(part)
    return [word for word in words if word.text]


def _split_run(text: str) -> list[str]:
    """Cells of one table have as many decimals as the last of them has."""
    value, _, spread = text.rpartition("±") if "±" in text else (text, "", "")
    pattern = rf"\d+\.\d{{{len(value.rstrip('%').rpartition('.')[2])}}}%?"
    if spread:
        pattern += rf"±\d+\.\d{{{len(spread.rstrip('%').rpartition('.')[2])}}}%?"
    parts = re.findall(pattern, text)
    return parts if "".join(parts) == text else []
