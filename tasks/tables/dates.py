"""Rewrites dates as 2024-01-31, with the time after a space where there is one."""

import calendar
import re
from datetime import UTC, date, datetime, time, timedelta, timezone

from tasks.errors import BadInput
from tasks.tables.numbers import PLAIN
from tasks.tables.table import Table, is_missing

_ORDERS = ("day-first", "month-first")
_MONTH_NAMES = (
    "january januar janvier janv enero ene",
    "february februar février févr febrero",
    "march märz mrz mär mars marzo",
    "april avril avr abril abr",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet juil julio",
    "august août agosto ago",
    "september sept septembre septiembre",
    "october oktober okt octobre octubre",
    "november novembre noviembre",
    "december dezember dez décembre déc diciembre dic",
)
_MONTHS = {
    name: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in (*names.split(), names[:3])
}
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?"
    r"\s?(?P<half>[ap]\.?m\.?)?\s?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<name>[^\W\d]{3,10})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s)?"
_SPELLINGS = [
    re.compile(rf"{_WEEKDAY}{day}(?:(?:t|,?\s+){_CLOCK})?", re.IGNORECASE)
    for day in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        r"(?P<first>\d\d?)[-/](?P<second_part>\d\d?)[-/](?P<year>\d{4})",
        r"(?P<first>\d\d?)/(?P<second_part>\d\d?)/(?P<year>\d\d)",
        r"(?P<first>\d\d?)\. ?(?P<second_part>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
        rf"{_DAY}[-\s]?{_MONTH},?[-\s]?{_YEAR}",
        rf"{_MONTH}[-\s]{_DAY},?[-\s]{_YEAR}",
        rf"(?P<year>\d{{4}})[-\s]{_MONTH}[-\s]{_DAY}",
    )
]
_NAMED_AS_DATE = re.compile(r"(?:^|[\W_])(?:date|datum|fecha|datetime|timestamp)(?:$|[\W_])", re.I)
# Spreadsheets count days from here. These are the counts for the years 1970 to 2099.
_SERIAL_START, _SERIALS = datetime(1899, 12, 30), (25_569, 73_050)


def read_date(cell: str, order: str) -> datetime | None:
    match = next(filter(None, (spelling.fullmatch(cell) for spelling in _SPELLINGS)), None)
    if match is None:
        return None
    parts = match.groupdict()
    day, month = parts.get("day"), parts.get("month") or _MONTHS.get(parts.get("name", "").lower())
    if "first" in parts:
        day, month = parts["first"], parts["second_part"]
        if order == "month-first":
            day, month = month, day
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000
    try:
        return datetime.combine(date(year, int(month or 0), int(day or 0)), _clock(match))
    except ValueError:
        return None


def _clock(match: re.Match[str]) -> time:
    if match["hour"] is None:
        return time()
    hour, zone = int(match["hour"]), match["zone"]
    if match["half"]:
        hour = hour % 12 + (12 if match["half"][0] in "pP" else 0)
    offset = None
    if zone:
        digits = re.sub(r"\D", "", zone).ljust(4, "0")
        shift = timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
        offset = timezone(-shift if zone[0] == "-" else shift)
    micro = int((match["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(match["minute"]), int(match["second"] or 0), micro, offset)


def normalise_dates(table: Table, names: list[str], chosen: str | None) -> list[str]:
    """Returns the names of the columns that hold dates."""
    if chosen == "text":
        return []
    columns = {name: found for name in names if (found := _read_column(table, name))}
    proven = {next(iter(found)) for found in columns.values() if len(found) == 1}
    for name, found in columns.items():
        moments = _choose(table, name, found, chosen, proven)
        timed = any(moment.time() != time() or moment.tzinfo for moment in moments.values())
        spelled = {
            cell: moment.isoformat(" ") if timed else moment.date().isoformat()
            for cell, moment in moments.items()
        }
        if changed := [cell for cell, text in spelled.items() if cell != text]:
            table.notes.append(f"{table.at(name, changed[0])} was read as {spelled[changed[0]]}.")
            table.columns[name] = [spelled.get(cell, cell) for cell in table.columns[name]]
    return list(columns)


def _read_column(table: Table, name: str) -> dict[str, dict[str, datetime]]:
    """The column's dates under each order that explains it. Empty if it is not one of dates."""
    cells = [cell for cell in dict.fromkeys(table.columns[name]) if not is_missing(cell)]
    if cells and _NAMED_AS_DATE.search(name) and (serials := _read_serials(cells)):
        return dict.fromkeys(_ORDERS, serials)
    head = cells[:20]
    if sum(any(read_date(cell, order) for order in _ORDERS) for cell in head) * 2 <= len(head):
        return {}
    found = {order: {cell: read_date(cell, order) for cell in cells} for order in _ORDERS}
    read = {order: {c: m for c, m in moments.items() if m} for order, moments in found.items()}
    dated = [cell for cell in cells if any(cell in moments for moments in read.values())]
    if len(dated) < len(cells):
        stray = next(iter(set(cells) - set(dated)))
        table.notes.append(f"{table.at(name, stray)} is not a date. It stays.")
    whole = {order: moments for order, moments in read.items() if len(moments) == len(dated)}
    if not whole:
        day_first, month_first = (next(c for c in dated if c not in read[o]) for o in _ORDERS[::-1])
        raise BadInput(
            f"{table.at(name, month_first)} has the month first, but {day_first!r} has the day "
            "first. Write the dates in one way, or give --dates text."
        )
    return whole


def _read_serials(cells: list[str]) -> dict[str, datetime]:
    days = {}
    for cell in cells:
        number = cell.replace(",", ".")
        if not PLAIN.fullmatch(number) or not _SERIALS[0] <= float(number) <= _SERIALS[1]:
            return {}
        days[cell] = _SERIAL_START + timedelta(seconds=round(float(number) * 86_400))
    return days


def _choose(
    table: Table,
    name: str,
    found: dict[str, dict[str, datetime]],
    chosen: str | None,
    proven: set[str],
) -> dict[str, datetime]:
    if chosen in found:
        return found[chosen]
    if chosen:
        cell = next(cell for cell in next(iter(found.values())) if not read_date(cell, chosen))
        raise BadInput(f"{table.at(name, cell)} is not a {chosen} date. Check --dates.")
    day_first, month_first = (found.get(order, {}) for order in _ORDERS)
    doubtful = [
        cell for cell, moment in day_first.items() if month_first.get(cell, moment) != moment
    ]
    if not doubtful:
        return day_first or month_first
    if len(proven) == 1:
        return found[next(iter(proven))]
    cell = doubtful[0]
    if re.match(r"\d+\.", cell):  # nobody who writes dots puts the month first
        return day_first
    raise BadInput(
        f"{table.at(name, cell)} is ambiguous. Give --dates day-first if it is "
        f"{day_first[cell]:%d %B %Y}, or --dates month-first if it is {month_first[cell]:%d %B %Y}."
    )


def moment_of(cell: str) -> float | None:
    """A number that puts the cells of a normalised column in time order."""
    if PLAIN.fullmatch(cell):
        return float(cell)
    if clock := re.fullmatch(_CLOCK, cell, re.IGNORECASE):
        cell = f"1970-01-01 {clock[0]}"
    elif period := re.fullmatch(r"(\d{4})[- ]?([QW])(\d\d?)", cell):
        days = (int(period[3]) - 1) * (7 if period[2] == "W" else 91)
        return calendar.timegm((max(int(period[1]), 1), 1, 1, 0, 0, 0)) + days * 86_400
    try:
        moment: datetime | None = datetime.fromisoformat(cell)
    except ValueError:
        spellings = (
            cell,
            f"{cell}-01",
            f"1 {cell}",
            f"1/{cell}",
        )  # a month counts as its first day
        moment = next(filter(None, (_unambiguous(text, cell) for text in spellings)), None)
    if moment is None:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _unambiguous(text: str, cell: str) -> datetime | None:
    """A cell needs a year of four digits: 01/02 and Jan 24 could mean several days."""
    if not re.search(r"\d{4}", text) or re.match(r"\d\d?[-/]\d\d?[-/]", cell):
        return None
    return read_date(text, "day-first")
