"""Reads a paper's title and claims from its PDF."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

from pypdf import PdfReader
from pypdf.errors import DependencyError
from pypdf.generic._font import Font

from curation.paper.claims import Claim, claims_in
from curation.paper.layout import Line, read_lines
from curation.paper.names import Vocabulary
from curation.paper.prose import claims_in_text
from curation.paper.tables import find_tables, join_lines
from tasks.errors import BadInput
from tasks.units import show_size

MAX_BYTES = 100 * 2**20
MAX_PAGES = 100
"""Later pages are not read."""
_BY_HAND = "or give the figure yourself with `assay task claim NAME --metric M --value V`."

# pypdf logs each flaw that it works around.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Paper:
    title: str
    claims: list[Claim]
    """The likeliest main result first."""
    pages: list[str]
    warnings: list[str]


def read_paper(file: Path) -> Paper:
    pages, stated_title, warnings = _read_pages(file)
    texts = [join_lines(lines) for lines in pages]
    title = _title(next((lines for lines in pages if lines), []), stated_title)
    vocabulary = Vocabulary.learn(title, " ".join(texts))
    in_tables, in_text = [], []
    for number, lines in enumerate(pages, start=1):
        grids = find_tables(lines, number)
        in_tables += [claim for grid in grids for claim in claims_in(grid, vocabulary)]
        rows = {row.line for grid in grids for row in grid.rows}
        prose = join_lines([line for line in lines if line.text not in rows])
        in_text += claims_in_text(prose, vocabulary, number)
    quoted = {claim.value for claim in in_text}
    for claim in in_tables:
        claim.rank += claim.value in quoted
    claims = sorted(in_tables + in_text, key=lambda claim: -claim.rank)
    return Paper(
        title, claims, ["\n".join(line.text for line in lines) for lines in pages], warnings
    )


def _read_pages(file: Path) -> tuple[list[list[Line]], str, list[str]]:
    reader = _open(file)
    fonts: dict[int, Font] = {}
    pages: list[list[Line]] = []
    damaged = []
    for number, page in enumerate(reader.pages[:MAX_PAGES], start=1):
        try:
            pages.append(read_lines(page, fonts))
        except Exception:  # pypdf raises many kinds on a damaged file
            pages.append([])
            damaged.append(str(number))
    if len(damaged) == len(pages):
        raise BadInput(f"{file} is damaged: no page can be read. Download it again.")
    letters = sum(c.isalpha() for lines in pages for line in lines for c in line.text)
    if letters < 10 * len(pages):
        raise BadInput(
            f"{file} has no text, so it is probably scanned. Run OCR on it (ocrmypdf does), "
            + _BY_HAND
        )
    warnings = [f"Damaged pages were skipped: {', '.join(damaged)}."] if damaged else []
    if len(reader.pages) > MAX_PAGES:
        warnings.append(f"Only the first {MAX_PAGES} of {len(reader.pages)} pages were read.")
    try:
        title = str(reader.metadata.title or "") if reader.metadata else ""
    except Exception:
        title = ""
    return pages, title, warnings


def _open(file: Path) -> PdfReader:
    if not file.is_file():
        raise BadInput(f"{file} is not a file. Give the path of a PDF.")
    if file.stat().st_size > MAX_BYTES:
        raise BadInput(f"{file} is over {show_size(MAX_BYTES)}. Give a copy with smaller pictures.")
    with file.open("rb") as stream:
        if b"%PDF-" not in stream.read(1024):
            raise BadInput(f"{file} is not a PDF. If it was downloaded, it may be an error page.")
    try:
        reader = PdfReader(file)
        # Many publishers encrypt with an empty password, only to forbid printing.
        locked = reader.is_encrypted and not reader.decrypt("")
        if not locked:
            list(reader.pages[:MAX_PAGES])
    except DependencyError:
        locked = True
    except Exception as error:
        raise BadInput(f"{file} is damaged ({error!s:.100}). Download it again.") from None
    if locked:
        raise BadInput(f"{file} is encrypted. Save a copy without the password, {_BY_HAND}")
    return reader


def _title(lines: list[Line], stated: str) -> str:
    """The largest text near the start. The file's own title field is often empty or a file name."""
    start = [
        line
        for line in lines[:40]
        if not line.turned
        and re.search(r"[A-Za-z]{3}", line.text)
        and not re.match(r"arXiv:|Proceedings of|Published (?:as|in)|Under review", line.text)
    ]
    if not start:
        return stated
    size = max(line.size for line in start)
    first = next(index for index, line in enumerate(start) if line.size > size - 0.1)
    title = []
    for line in start[first : first + 5]:
        if line.size < size - 0.1:
            break
        title.append(line)
    if len(title) == 5 or len(title) == len(start):
        return stated if " " in stated else start[0].text
    return re.sub(r" ?[∗*†‡]+$", "", join_lines(title))
