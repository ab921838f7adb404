"""Puts each heading of a table over the columns that it spans."""

from curation.paper.cells import Cell
from curation.paper.layout import Line


def nearest(cell: Cell, columns: list[Cell]) -> int:
    return min(range(len(columns)), key=lambda index: abs(columns[index].middle - cell.middle))


def one_for_each_column(cell: Cell, line: Line, columns: list[Cell]) -> list[Cell]:
    """Headings set so close that they read as one phrase are parted again."""
    words = [word for word in line.words if cell.left <= word.left < cell.right]
    parts: dict[int, Cell] = {}
    for word in words:
        part = Cell(word.text, word.left, word.right, line.y)
        known = parts.setdefault(nearest(part, columns), part)
        if known is not part:
            known.text, known.right = f"{known.text} {word.text}", word.right
    centred = all(
        abs(part.middle - columns[index].middle) < 0.45 * line.size
        or abs(part.left - columns[index].left) < 1
        for index, part in parts.items()
    )
    return list(parts.values()) if len(parts) > 1 and centred else [cell]


def find_headings(cells: list[Cell], columns: list[Cell]) -> list[list[str]]:
    """From the lowest line up. A heading spans only columns that have one below it."""
    levels: list[list[Cell]] = []
    for cell in sorted(cells, key=lambda cell: cell.y):
        if not levels or cell.y - levels[-1][0].y > 2:
            levels.append([])
        levels[-1].append(cell)
    own = [""] * len(columns)
    spanning: list[list[str]] = []
    for level in levels:
        level.sort(key=lambda cell: cell.left)
        texts, start = [""] * len(columns), 0
        for position, cell in enumerate(level):
            limit = nearest(level[position + 1], columns) if position + 1 < len(level) else 999
            span = _span(cell, columns, own, start, limit)
            start = span.stop
            for index in span:
                texts[index] = cell.text
            if len(span) == 1 and not _covers_other_text(cell, columns[span[0]]):
                own[span[0]], texts[span[0]] = f"{cell.text} {own[span[0]]}".strip(), ""
        if any(texts):
            spanning.insert(0, texts)
    return [[*(level[index] for level in spanning), own[index]] for index in range(len(columns))]


def _covers_other_text(cell: Cell, column: Cell) -> bool:
    """Whether it heads a column of words that stands among the figures."""
    slack = (column.right - column.left) / 2
    return cell.left > column.right + slack or cell.right < column.left - slack


def _span(cell: Cell, columns: list[Cell], own: list[str], start: int, limit: int) -> range:
    """The widest run of columns that the heading is centred over."""
    under = nearest(cell, columns)
    pitch = (columns[-1].middle - columns[0].middle) / max(len(columns) - 1, 1)
    for first in range(min(start, under), under + 1):
        for last in range(min(limit, len(columns)) - 1, under - 1, -1):
            middle = (columns[first].left + columns[last].right) / 2
            if abs(middle - cell.middle) < 0.24 * pitch and all(own[first : last + 1]):
                return range(first, last + 1)
    if own[under] and abs(cell.left - columns[under].left) < 2:
        return range(under, max(under + 1, min(limit, len(columns))))
    return range(under, under + 1)
