"""Finds the table among a file's records: below any title, and above any totals and notes."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from tasks.errors import BadInput
from tasks.tables.options import ReadOptions
from tasks.tables.records import SAMPLE, Record, names_all, usual_width
from tasks.tables.table import MAX_COLUMNS, Table, fold, is_missing

_FIGURE = re.compile(r"[-+−(]?[$€£]?-?\.?\d[\d.,:/\sTZeE+-]*\)?")
_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|suma|gesamt|average|avg|mean|count"
    r"|итого|合计|合計)\b.{0,20}",
    re.IGNORECASE,
)
_REMARK = ("#", "//", "```")
_MAX_FOOTER = 12


def lay_out(
    records: list[Record], source: str, options: ReadOptions, expected: Sequence[str]
) -> Table:
    if not records:
        raise BadInput(f"{source} is empty. Export the table again.")
    if options.columns and options.header_line is None:
        start, header = 0, Record(0, list(options.columns))
    else:
        start = _header_index(records, source, options.header_line, expected) + 1
        header = records[start - 1]
    if len(header.cells) > MAX_COLUMNS:
        raise BadInput(f"{source} has over {MAX_COLUMNS:,} columns. Save it as NumPy arrays.")
    body = [record for record in records[start:] if not _is_filler(record, header)]
    skipped = {"above the header": records[: max(start - 1, 0)]}
    skipped["as a footer"] = _take_footer(body, len(header.filled))
    width = _check_widths(body, header, source)
    rows = [Record(line, cells[:width] + [""] * (width - len(cells))) for line, cells in body]
    skipped["as totals"] = _take_totals(rows)
    skipped["as units"] = [rows.pop(0)] if _starts_with_units(rows) else []
    if not rows:
        raise BadInput(f"{source} has column names and no rows. Export the table again.")
    columns = _name_columns(options.columns or header.cells, rows, source)
    notes = [_note(source, why, found) for why, found in skipped.items() if found]
    return Table(source, columns, [row.line for row in rows], notes)


def _note(source: str, why: str, records: list[Record]) -> str:
    lines = ", ".join(str(record.line) for record in records[:8])
    return f"{source}: skipped line {lines} {why} ({records[0].filled[0]!r:.40})."


def _is_figure(cell: str) -> bool:
    return _FIGURE.fullmatch(cell) is not None


def _header_index(
    records: list[Record], source: str, line: int | None, expected: Sequence[str]
) -> int:
    if line is not None:
        for index, record in enumerate(records):
            if record.line == line:
                return index
        raise BadInput(f"{source} has nothing on line {line}. Check --header-line.")
    head = records[:SAMPLE]
    named = [record for record in head if expected and names_all(record, expected)]
    if named:
        # A line of export details may also mention a column, but the header is fuller and later.
        best = max(reversed(named), key=lambda record: len(record.filled))
        return [record.cells for record in head].index(best.cells)
    fullest = max(len(record.filled) for record in head if len(record.cells) == usual_width(head))
    full = [i for i, record in enumerate(head) if _could_be_header(record, fullest)] or [0]
    wordy = [i for i in full[:10] if not any(map(_is_figure, head[i].cells))]
    index = wordy[0] if wordy and len(head[full[0]].filled) <= 2 else full[0]
    if all(map(_is_figure, head[index].filled)):
        raise BadInput(
            f"{source}, line {head[index].line} has numbers where column names belong. "
            "Name the columns with --columns, or give --header-line."
        )
    return index


def _could_be_header(record: Record, fullest: int) -> bool:
    unnamed_index = not record.cells[0]
    return len(record.filled) + unnamed_index >= fullest and not record.cells[0].startswith("```")


def _is_filler(record: Record, header: Record) -> bool:
    """A header repeated on each page, a comment, or the rule under a Markdown header."""
    if record.cells == header.cells:
        return True
    if len(record.cells) < len(header.filled) and record.cells[0].startswith(_REMARK):
        return True
    return "---" in "".join(record.cells[:2]) and not "".join(record.cells).strip("-:+= ")


def _take_footer(body: list[Record], width: int) -> list[Record]:
    footer: list[Record] = []
    while len(body) > 1 and len(footer) < _MAX_FOOTER and _is_footnote(body, width):
        footer.insert(0, body.pop())
    return footer


def _is_footnote(body: list[Record], width: int) -> bool:
    last = body[-1]
    first = last.cells[0]
    if width < 2 or not first or _is_figure(first):
        return False
    if len(last.filled) == 1:
        is_prose = " " in first and (
            width > 2 or not any(" " in r.cells[0] for r in body[:-1][:20])
        )
        return is_prose or first.endswith(":") or len(last.cells) == 1 or _unlike(first, body)
    return len(last.filled) <= min(3, width - 1) and (first.endswith(":") or _unlike(first, body))


def _unlike(cell: str, body: list[Record]) -> bool:
    """Whether these words stand in a first column that otherwise has digits in every row."""
    above = [record.cells[0] for record in body[: min(20, len(body) // 2)]]
    if all(map(_is_figure, above)):
        return not is_missing(cell)
    return all(re.search(r"\d", other) for other in above) and not re.search(r"\d", cell)


def _check_widths(body: list[Record], header: Record, source: str) -> int:
    width = len(header.cells)
    named = max(index for index, cell in enumerate(header.cells, 1) if cell)
    for line, cells in body:
        if len(cells) < named or any(cells[width:]):
            cause = (
                "A cell may hold the separator: put it in quotes"
                if len(cells) > width
                else "The line may be cut short: complete it or remove it"
            )
            raise BadInput(
                f"{source}, line {line} has {len(cells)} cells, and the header has {width}. "
                f"{cause}, or give --separator or --header-line."
            )
    return width


def _take_totals(rows: list[Record]) -> list[Record]:
    named = [row for row in rows if _TOTAL.fullmatch(next(cell for cell in row.cells if cell))]
    lines = {row.line for row in named}
    ordinary = [row for row in rows[: SAMPLE * 5] if row.line not in lines]
    if len(ordinary) < 3:
        return []
    totals = [row for row in named if _breaks_the_pattern(row, ordinary)]
    if rows[-1] not in totals and _sums_the_rest(rows, named=rows[-1].line in lines):
        totals.append(rows[-1])
    lines = {row.line for row in totals}
    rows[:] = [row for row in rows if row.line not in lines]
    return totals


def _breaks_the_pattern(row: Record, ordinary: list[Record]) -> bool:
    """A row of totals leaves empty what the others fill, or has a word where they have figures."""
    for index, cell in enumerate(row.cells):
        if not cell and all(other.cells[index] for other in ordinary):
            return True
        if _TOTAL.fullmatch(cell) and all(_is_figure(other.cells[index]) for other in ordinary):
            return True
    return False


def _sums_the_rest(rows: list[Record], named: bool) -> bool:
    *rest, last = rows
    if not named and not _breaks_the_pattern(last, rest[:SAMPLE]):
        return False
    for index, cell in enumerate(last.cells):
        try:
            total = float(cell.replace(",", "."))
            parts = [float(row.cells[index].replace(",", ".") or 0) for row in rest]
        except ValueError:
            continue
        if total > max(parts) > 0 and math.isclose(total, sum(parts), rel_tol=1e-6):
            return True
    return False


def _starts_with_units(rows: list[Record]) -> bool:
    if len(rows) < 4 or any(map(_is_figure, rows[0].cells)):
        return False
    for index, cell in enumerate(rows[0].cells):
        below = [row.cells[index] for row in rows[1:SAMPLE] if not is_missing(row.cells[index])]
        if below and all(map(_is_figure, below)) and (cell == "-" or not is_missing(cell)):
            return True
    return False


def _name_columns(names: list[str], rows: list[Record], source: str) -> dict[str, list[str]]:
    width = len(rows[0].cells)
    names = [names[0].removeprefix("# "), *names[1:width], *[""] * (width - len(names))]
    repeated = [name for name, count in Counter(filter(None, names)).items() if count > 1]
    if repeated:
        raise BadInput(
            f"{source} has two columns named {repeated[0]!r}. Rename one, or give "
            "--header-line and name them all with --columns."
        )
    taken = {fold(name) for name in names}
    columns = {}
    for number, cells in enumerate(zip(*(row.cells for row in rows), strict=True), 1):
        stand_in = f"unnamed_{number}"
        while fold(stand_in) in taken:
            stand_in += "_"
        if names[number - 1] or any(cells):
            columns[names[number - 1] or stand_in] = list(cells)
    return columns
