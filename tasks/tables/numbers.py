"""Rewrites numbers with a decimal point and no other marks. Plain numbers stay as written."""

import re
import unicodedata
from dataclasses import dataclass

from tasks.errors import BadInput
from tasks.tables.table import Table, is_missing

PLAIN = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_CURRENCY = "$€£¥₹"
_MARKS = {"point": (".", ", '’"), "comma": (",", ". '’")}
_SPELLINGS = {
    style: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})"
        rf"(?:[{mark}](?P<fraction>\d+))?(?P<power>[eE][-+]?\d+)?",
        re.ASCII,
    )
    for style, (mark, grouping) in _MARKS.items()
}
_WITH_UNIT = re.compile(r"[-+]?\d+[.,]\d+ ?(%|°?[^\W\d]{1,4}(?:/\w+)?)")
_MOSTLY = 0.9


@dataclass
class _Readings:
    """A column's distinct cells under each decimal mark."""

    by_style: dict[str, dict[str, str]]
    strays: list[str]

    def only(self, style: str) -> list[str]:
        other = self.by_style["comma" if style == "point" else "point"]
        return [cell for cell in self.by_style[style] if cell not in other]

    def doubtful(self) -> list[str]:
        comma = self.by_style["comma"]
        return [
            cell for cell, read in self.by_style["point"].items() if comma.get(cell, read) != read
        ]


def read_number(cell: str, style: str) -> str | None:
    """The cell as a plain number, if it is a number with this decimal mark."""
    if cell.isascii() and cell.isdigit():
        return cell
    if style == "point" and PLAIN.fullmatch(cell):
        return cell
    if len(cell) > 40 or "²" in cell or "³" in cell:
        return None
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    elif text.endswith("-"):
        text = "-" + text[:-1]
    text = text.strip(_CURRENCY + " ")
    sign = "-" if text.startswith("-") else ""
    match = _SPELLINGS[style].fullmatch(text.removeprefix(sign or "+").strip(_CURRENCY + " "))
    if match is None or not (match["whole"] or match["fraction"]):
        return None
    fraction = f".{match['fraction']}" if match["fraction"] else ""
    return sign + re.sub(r"\D", "", match["whole"]) + fraction + (match["power"] or "")


def normalise_numbers(table: Table, names: list[str], separator: str, decimal: str | None) -> None:
    columns = {name: found for name in names if (found := _read_column(table.columns[name]))}
    proven = {style for found in columns.values() for style in _MARKS if found.only(style)}
    changed = []
    for name, found in columns.items():
        style = decimal or _style(table, name, found, proven, separator)
        if decimal and (against := found.only("comma" if style == "point" else "point")):
            table.notes.append(f"{table.at(name, against[0])} has another decimal mark. It stays.")
        if found.strays:
            table.notes.append(f"{table.at(name, found.strays[0])} is not a number. It stays.")
        plain = found.by_style[style]
        if any(cell != number for cell, number in plain.items()):
            table.columns[name] = [plain.get(cell, cell) for cell in table.columns[name]]
            changed.append(name)
    if changed:
        listed = ", ".join(changed[:8])
        table.notes.append(f"{table.source}: wrote the numbers in {listed} in the form -1234.5.")
    for name in names:
        if all(_WITH_UNIT.fullmatch(cell) for cell in table.columns[name][:20]):
            cell = table.columns[name][0]
            table.notes.append(f"{table.at(name, cell)} has a unit, so the column stays text.")


def _read_column(cells: list[str]) -> _Readings | None:
    distinct = [cell for cell in dict.fromkeys(cells) if not is_missing(cell)]
    found = _Readings({style: {} for style in _MARKS}, [])
    for cell in distinct:
        if _is_beyond_doubt(cell):
            found.by_style["point"][cell] = cell
            continue
        readings = {style: read for style in _MARKS if (read := read_number(cell, style))}
        for style, read in readings.items():
            found.by_style[style][cell] = read
        if not readings:
            found.strays.append(cell)
            if len(found.strays) > (1 - _MOSTLY) * len(distinct):
                return None
    # Marks such as (1) and (2), or grades such as 2-, are names and not negative numbers.
    marked = [cell for cell in distinct if re.fullmatch(r"\(\d\)|\d-", cell)]
    return found if distinct and len(marked) * 3 < len(distinct) else None


def _is_beyond_doubt(cell: str) -> bool:
    """The quick path: most cells are like 12.5, which only a decimal point explains."""
    return "." in cell and cell[-4:-3] != "." and PLAIN.fullmatch(cell) is not None


def _style(table: Table, name: str, found: _Readings, proven: set[str], separator: str) -> str:
    point, comma, doubtful = found.only("point"), found.only("comma"), found.doubtful()
    if point and comma:
        raise BadInput(
            f"{table.at(name, comma[0])} has a decimal comma, but {point[0]!r} has a point. "
            "Mend the cell, or give --decimal point or --decimal comma."
        )
    if point or comma or not doubtful:
        return "comma" if comma else "point"
    if separator not in ";\t" or not separator:
        if all("," not in cell for cell in doubtful) or _has_hundreds(found):
            return "point"
    elif separator == "\t" and "comma" not in proven and "," not in "".join(doubtful):
        return "point"
    if len(proven) == 1:
        return next(iter(proven))
    cell = doubtful[0]
    raise BadInput(
        f"{table.at(name, cell)} is ambiguous. Give --decimal point if it is "
        f"{found.by_style['point'][cell]}, or --decimal comma if it is "
        f"{found.by_style['comma'][cell]}."
    )


def _has_hundreds(found: _Readings) -> bool:
    """Beside 512, the cell 1,234 of a comma-separated file is in the thousands."""
    return any(len(cell) == 3 and cell.isdigit() for cell in found.by_style["point"])
