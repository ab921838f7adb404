"""Finds the tables on a page: their rows, the headings above and the caption."""

import re
from collections import Counter
from dataclasses import dataclass, field

from curation.figures import find_metrics
from curation.paper.cells import Cell, phrases, row_cells
from curation.paper.columns import build_grid
from curation.paper.grid import Grid
from curation.paper.layout import Line

_CAPTION = re.compile(
    r"(?:Table|TABLE|Tab\.) ?(?:[A-Z]\.?)?(?:\d+|[IVX]+)\b(?:\s*[:.|—–-]|$| [A-Z])"
)
_FIGURE_CAPTION = re.compile(r"(?:Figure|Fig\.|Algorithm) ?\d+\s*[:.]|\d+(?:\.\d+)*\.? [A-Z][a-z]+")
_SMALL_WORDS = re.compile(r"\b(?:the|of|and|to|in|is|we|a|for|that|with|on|are|as|by|our|from)\b")
_MAX_HEADING_LINES = 40
_MAX_CAPTION_LINES = 7
_MAX_LINES_BETWEEN_ROWS = 4


@dataclass
class _Block:
    """Rows that follow one another, by their index on the page."""

    rows: list[int] = field(default_factory=list)
    top: int = 0
    """Its first line of headings."""


def find_tables(lines: list[Line], page: int) -> list[Grid]:
    cells = [row_cells(line) for line in lines]
    captions = [index for index, line in enumerate(lines) if _CAPTION.match(line.text)]
    blocks = _blocks(lines, cells, captions)
    if not blocks and any(find_metrics(lines[index].text) for index in captions):
        blocks = _blocks(lines, cells, captions, whole_numbers=True)
    floor = 0
    for block in blocks:
        block.top = _top(lines, block.rows[0], floor, captions)
        floor = block.rows[-1] + 1
    grids: list[Grid] = []
    for block, caption in zip(blocks, _captions(lines, blocks, captions), strict=True):
        first, last = block.rows[0], block.rows[-1]
        grid = build_grid(
            lines[block.top : first],
            [(lines[i], cells[i] if i in block.rows else None) for i in range(first, last + 1)],
        )
        if grid is not None:
            grid.caption, grid.page = caption, page
            grids.append(grid)
    return grids


def _is_row(line: Line, cells: list[Cell], in_table: bool) -> bool:
    figures = [cell for cell in cells if cell.figure is not None]
    places = sum(cell.holds_place for cell in cells)
    exact = [cell for cell in figures if re.search(r"\.\d|%|±", cell.text)]
    if _CAPTION.match(line.text) or not figures or len(cells) < 2 or not (exact or in_table):
        return False
    if any(cell.apart for cell in figures):
        return not any(len(re.findall(r"[A-Za-z]{2,}", cell.text)) > 12 for cell in cells)
    words = sum(len(cell.text.split()) for cell in cells if not cell.holds_place)
    return (
        cells[-1].holds_place and words <= (10 if places > 1 else 6) and "=" not in line.text[-9:]
    )


def _is_prose(line: Line) -> bool:
    words = [word.text for word in line.words]
    plain = sum(word.islower() for word in words)
    gaps = sum(word.apart for word in line.words)
    longest = max(len(cell.text.split()) for cell in phrases(line))
    sentence_end = bool(re.search(r"[a-z)]{3}[.:]$", line.text)) and gaps == 0
    flowing = longest >= 7 and plain > 0.4 * len(words) and bool(_SMALL_WORDS.search(line.text))
    return flowing or sentence_end


def _blocks(
    lines: list[Line], cells: list[list[Cell]], captions: list[int], whole_numbers: bool = False
) -> list[_Block]:
    blocks: list[_Block] = []
    for index, line in enumerate(lines):
        last = blocks[-1].rows[-1] if blocks else -99
        between = range(last + 1, index)
        near = (
            len(between) <= _MAX_LINES_BETWEEN_ROWS
            and line.turned == lines[last].turned
            and -line.size < lines[last].y - line.y < 5 * line.size + 1.3 * line.size * len(between)
            and not any(i in captions or _is_prose(lines[i]) or _heads(lines[i]) for i in between)
        )
        if _is_row(line, cells[index], in_table=(near or whole_numbers) and not _heads(line)):
            if not near:
                blocks.append(_Block())
            blocks[-1].rows.append(index)
    return blocks


def _heads(line: Line) -> bool:
    """Whether the line names columns afresh, and so starts another table."""
    names = [cell for cell in row_cells(line) if not cell.holds_place]
    return len(names) >= 3 and 2 * len(names) > len(phrases(line))


def _top(lines: list[Line], first: int, floor: int, captions: list[int]) -> int:
    top, highest, size = first, lines[first].y, lines[first].size
    while top > max(floor, first - _MAX_HEADING_LINES):
        line = lines[top - 1]
        if top - 1 in captions or _is_prose(line) or line.text.startswith("Fig"):
            break
        if top - 2 in captions and len(lines[top - 2].words) == 2:
            break  # a caption's text under its number
        if line.turned == lines[first].turned:
            reach = 2.3 if top == 1 and first > 1 else 3.2  # a page starts with its running head
            if line.y - highest > reach * size or abs(line.y - lines[first].y) > 9 * size:
                break
            highest = max(highest, line.y)
        top -= 1
    return top


def _captions(lines: list[Line], blocks: list[_Block], captions: list[int]) -> list[str]:
    """Each block's caption: the nearer of the one above it and the one below."""
    stops = {block.top for block in blocks}
    spans = {start: _caption_end(lines, start, stops) for start in captions}
    sides: list[dict[str, tuple[float, int]]] = []
    for block in blocks:
        side = {}
        if above := [start for start in captions if start < block.top]:
            side["above"] = abs(lines[spans[above[-1]] - 1].y - lines[block.top].y), above[-1]
        if below := [start for start in captions if start > block.rows[-1]]:
            side["below"] = abs(lines[block.rows[-1]].y - lines[below[0]].y), below[0]
        sides.append(side)
    # Between two tables a caption is about as near to both. The page's other tables settle it.
    reach = 5 * max((line.size for line in lines[1:3]), default=10)
    habit = Counter(name for side in sides for name in side if side[name][0] < reach)
    texts = []
    for block, side in zip(blocks, sides, strict=True):
        order = sorted(side, key=lambda name: (side[name][0] > reach, -habit[name], side[name][0]))
        start = next((side[n][1] for n in order if _adjoins(lines, block, side[n][1], spans)), None)
        texts.append("" if start is None else join_lines(lines[start : spans[start]]))
    return texts


def _adjoins(lines: list[Line], block: _Block, start: int, spans: dict[int, int]) -> bool:
    between = (
        lines[spans[start] : block.top] if start < block.top else lines[block.rows[-1] : start]
    )
    return sum(map(_is_prose, between)) <= 3 and not any(
        line.text.startswith("Fig") for line in between
    )


def _caption_end(lines: list[Line], start: int, stops: set[int]) -> int:
    end = start + 1
    while end < min(len(lines), start + _MAX_CAPTION_LINES) and end not in stops:
        line = lines[end]
        if abs(lines[end - 1].y - line.y) > 1.6 * line.size or _CAPTION.match(line.text):
            break
        if _FIGURE_CAPTION.match(line.text):
            break
        end += 1
    return end


def join_lines(lines: list[Line]) -> str:
    """Running text, with the words that a line break cut made whole."""
    text = "\n".join(line.text for line in lines)
    return re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", text).replace("-\n", "-").replace("\n", " ")
