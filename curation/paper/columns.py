"""Puts a table's cells into columns, by where they stand or else by their order."""

from collections import Counter
from statistics import median

from curation.figures import find_metrics
from curation.paper.cells import Cell, phrases
from curation.paper.grid import Grid, Row
from curation.paper.headings import find_headings, nearest, one_for_each_column
from curation.paper.layout import Line

Body = list[tuple[Line, list[Cell] | None]]
"""The lines from the first row to the last. Those that are not rows have no cells."""
MAX_COLUMNS = 60


def build_grid(above: list[Line], body: Body) -> Grid | None:
    body = _with_wrapped_labels(body)
    rows = [cells for _, cells in body if cells is not None]
    columns = _columns(rows)
    if len(columns) > MAX_COLUMNS:
        return None
    return _by_position(above, body, columns) if columns else _by_order(above, body)


def _with_wrapped_labels(body: Body) -> Body:
    """A label that takes several lines comes just before a row that has none."""
    joined: Body = []
    for line, cells in body:
        if cells and cells[0].holds_place:
            label: list[Cell] = []
            while joined and joined[-1][1] is None and joined[-1][0].y - line.y < 1.6 * line.size:
                label = phrases(joined.pop()[0]) + label
            cells = label + cells
        joined.append((line, cells))
    return joined


def _columns(rows: list[list[Cell]]) -> list[Cell]:
    """The extent of each column of figures. Empty where the cells do not line up."""
    places = [[cell for cell in row if cell.holds_place] for row in rows]
    flat = [cell for row in places for cell in row]
    if 2 * sum(cell.apart for cell in flat) < len(flat):
        return []
    usual = Counter(map(len, places)).most_common(1)[0][0]
    full = [row for row in places if len(row) == usual]
    columns = [
        Cell("", median(cell.left for cell in cells), median(cell.right for cell in cells))
        for cells in zip(*full, strict=True)
    ]
    astray = sum(not _overlap(cell, columns[i]) for row in full for i, cell in enumerate(row))
    if astray > 0.25 * usual * len(full):
        return []
    for cell in flat:
        if not any(_overlap(cell, column) for column in columns):
            columns.append(Cell("", cell.left, cell.right))
    columns.sort(key=lambda column: column.left)
    # Whole numbers at the left, such as a forecast's horizon, name the row.
    exact = [cell for cell in flat if "." in cell.text or "%" in cell.text]
    while exact and not any(_overlap(cell, columns[0]) for cell in exact):
        columns.pop(0)
    labels = [row[0] for row in rows if not row[0].holds_place]
    return [] if any(label.left < columns[0].middle < label.right for label in labels) else columns


def _overlap(first: Cell, second: Cell) -> bool:
    return first.left < second.right + 1 and second.left < first.right + 1


def _by_position(above: list[Line], body: Body, columns: list[Cell]) -> Grid:
    edge = columns[0].left
    groups = [line for line in above if _names_a_group(line, above, body)]
    heading_cells, corner_cells = [], []
    for line in (line for line in above if line not in groups):
        for cell in phrases(line):
            if cell.right < edge - 1:
                corner_cells.append(cell)
            else:
                heading_cells += one_for_each_column(cell, line, columns)
    stubs = _stubs([[cell for cell in cells if cell.right < edge] for _, cells in body if cells])
    rows, group, labels = [], groups[-1].text if groups else "", [""] * len(stubs)
    for line, cells in body:
        if cells is None:
            group = line.text
            continue
        # A label is printed once for the rows below it.
        printed = _by_stub([cell for cell in cells if cell.right < edge], stubs)
        labels = [new or old for new, old in zip(printed, labels, strict=True)]
        row = Row([group, *labels], [None] * len(columns), line.text)
        for cell in reversed(cells):
            if cell.figure is not None and cell.right >= edge:
                row.figures[nearest(cell, columns)] = cell.figure
        rows.append(row)
    names = [cell.text for line in above for cell in phrases(line)]
    if len(above) == 1 and len(names) == len(stubs) + len(columns):
        return Grid([[name] for name in names[len(stubs) :]], rows, ["", *names[: len(stubs)]])
    return Grid(find_headings(heading_cells, columns), rows, ["", *_by_stub(corner_cells, stubs)])


def _names_a_group(line: Line, above: list[Line], body: Body) -> bool:
    """Whether a line before the first row labels rows, and is no heading."""
    first = body[0][0]
    if line.turned != first.turned or line.y < first.y + 0.6 * line.size:
        return True
    lowest = all(other is line or other.y > line.y + 0.9 * line.size for other in above)
    more_follow = any(cells is None for _, cells in body)
    return more_follow and lowest and len(above) > 1 and len(phrases(line)) == 1


def _by_stub(cells: list[Cell], stubs: list[Cell]) -> list[str]:
    texts = [""] * len(stubs)
    for cell in cells if stubs else []:
        touching = (index for index, stub in enumerate(stubs) if _overlap(cell, stub))
        index = next(touching, nearest(cell, stubs))
        texts[index] = f"{texts[index]} {cell.text}".strip()
    return texts


def _stubs(names: list[list[Cell]]) -> list[Cell]:
    """The extents of the columns of text at the left."""
    stubs: list[Cell] = []
    for cell in (cell for row in sorted(names, key=len, reverse=True) for cell in row):
        if not any(_overlap(cell, stub) for stub in stubs):
            stubs.append(Cell("", cell.left, cell.right))
    return sorted(stubs, key=lambda stub: stub.left)


def _by_order(above: list[Line], body: Body) -> Grid | None:
    """For cells with only a space between them: count from the right."""
    tails = [(line, cells, _trailing_places(cells)) for line, cells in body if cells is not None]
    width = Counter(tail for _, _, tail in tails).most_common(1)[0][0]
    if not 0 < width <= MAX_COLUMNS:
        return None
    rows = [
        Row(
            [" ".join(cell.text for cell in cells[:-width])],
            [cell.figure for cell in cells[-width:]],
            line.text,
        )
        for line, cells, tail in tails
        if tail >= width
    ]
    levels: list[list[str]] = []
    corner: list[str] = []
    for line in reversed(above[-2:]):
        names = _names(line, 1 if levels else width)
        if not levels and len(names) >= width:
            corner, levels = names[:-width], [names[-width:]]
        elif levels and (groups := _groups(names, levels[0], has_corner=bool(corner))):
            levels.insert(0, [name for name in groups for _ in range(width // len(groups))])
    if len(corner) == 2 and all(" " in row.labels[0] for row in rows):
        for row in rows:
            row.labels = row.labels[0].split(" ", 1)
    else:
        corner = [" ".join(corner)]
    headings = [list(stack) for stack in zip(*levels or [[""] * width], strict=True)]
    return Grid(headings, rows, corner)


def _trailing_places(cells: list[Cell]) -> int:
    return next((n for n, cell in enumerate(reversed(cells)) if not cell.holds_place), len(cells))


def _names(line: Line, wanted: int) -> list[str]:
    names = [cell.text for cell in phrases(line)]
    if len(names) >= max(wanted, 2):
        return names
    names = []
    for word in line.text.split():
        qualifies = names and names[-1].lower() in ("test", "val", "top-1", "top-5", "mean")
        qualifies = qualifies and find_metrics(word) and not word.lower().startswith("top")
        if names and (word[0] in "(↑↓%[" or qualifies):
            names[-1] += f" {word}"
        else:
            names.append(word)
    if wanted > 1 and len(names) == 2 * wanted + 1 and len(set(names)) == len(names):
        return [names[0], *map(" ".join, zip(names[1::2], names[2::2], strict=True))]
    return names


def _groups(names: list[str], below: list[str], has_corner: bool) -> list[str]:
    """The upper headings, where the lower ones repeat once under each."""
    count = below.count(below[0])
    if count < 2 or len(below) % count or not count <= len(names) <= count + 2 - has_corner:
        return []
    return names[-count:]
