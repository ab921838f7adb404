"""A table in memory. Every cell is text, so that an id such as 007 stays as it is."""

import difflib
import unicodedata
from dataclasses import dataclass, field

from tasks.errors import BadInput

MAX_BYTES = 2**30
MAX_COLUMNS = 50_000

_MISSING = {"", "na", "n/a", "nan", "null", "none", "-", "--", "–", "—", "?", "."}
_SPREADSHEET_ERRORS = {"#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}


def is_missing(cell: str) -> bool:
    """Whether the cell stands for no value, in a column of numbers or dates."""
    folded = cell.lower()
    return folded in _MISSING or folded in _SPREADSHEET_ERRORS


def tidy(cell: str) -> str:
    cell = cell.strip().strip("\0\ufeff\u200b")
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell)


def fold(name: str) -> str:
    """A column's name without the differences that people do not mean."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


@dataclass
class Table:
    source: str
    columns: dict[str, list[str]]
    lines: list[int]
    """For each row, its line in the file."""
    notes: list[str] = field(default_factory=list)
    """What was skipped, converted or assumed."""

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> str | None:
        """The column of this name, whatever its case or padding."""
        if name in self.columns:
            return name
        matches = [column for column in self.columns if fold(column) == fold(name)]
        return matches[0] if len(matches) == 1 else None

    def require(self, name: str) -> str:
        if (found := self.find(name)) is not None:
            return found
        names = list(self.columns)
        listed = ", ".join(f"{column:.40}" for column in names[:30])
        close = difflib.get_close_matches(name, names, n=1)
        mend = (
            f"Did you mean {close[0]!r}?"
            if close
            else "If those are not its column names, give --header-line, --columns or --separator."
        )
        more = f" and {len(names) - 30} more" if len(names) > 30 else ""
        raise BadInput(f"{self.source} has no column {name!r}. It has {listed}{more}. {mend}")

    def rows(self) -> list[dict[str, str]]:
        cells = zip(*self.columns.values(), strict=True)
        return [dict(zip(self.columns, row, strict=True)) for row in cells]

    def at(self, column: str, cell: str) -> str:
        """The start of a message about the first cell with this value."""
        line = self.lines[self.columns[column].index(cell)]
        return f"{self.source}, line {line}: {cell!r:.60} in column {column}"
