"""CSV in which no name can act as a formula."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from audit.reports.cells import one_line

_FORMULA_MARKS = tuple("=+-@＝＋－＠")


def to_csv(records: Sequence[Mapping[str, Any]]) -> str:
    """An interval becomes two columns, `NAME_low` and `NAME_high`."""
    rows = [_flat(record) for record in records]
    text = io.StringIO()
    writer = csv.writer(text)
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer.writerow(map(_cell, names))
    writer.writerows([_cell(row.get(name)) for name in names] for row in rows)
    return text.getvalue()


def _flat(record: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in record.items():
        name = prefix + key
        if key == "ci" or key.endswith("_ci"):
            flat[f"{name}_low"], flat[f"{name}_high"] = value or (None, None)
        elif isinstance(value, dict):
            flat |= _flat(value, f"{name}_")
        else:
            flat[name] = " ".join(value) if isinstance(value, list | tuple) else value
    return flat


def _cell(value: object) -> object:
    """Numbers stay numbers, so that a negative one is not taken for text."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    # A spreadsheet may split at semicolons instead, and must then find no formula either.
    parts = one_line(value).split(";")
    return ";".join(f"'{it}" if it.lstrip(' "').startswith(_FORMULA_MARKS) else it for it in parts)
