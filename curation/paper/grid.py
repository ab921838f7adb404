"""A table of figures, wherever it was read from."""

from dataclasses import dataclass, field

from curation.figures import Figure


@dataclass
class Row:
    labels: list[str]
    """One for each column of text. Every row of a grid has as many."""
    figures: list[Figure | None]
    line: str


@dataclass
class Grid:
    headings: list[list[str]]
    """For each column of figures, its headings from the top down. Each has as many."""
    rows: list[Row]
    corner: list[str] = field(default_factory=list)
    """The heading of each column of text."""
    caption: str = ""
    page: int | None = None
