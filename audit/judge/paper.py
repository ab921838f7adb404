"""A paper's text, for a judge."""

import logging
from pathlib import Path

from tasks.errors import BadInput

MAX_BYTES = 200 * 2**20
MAX_PAGES = 200


def paper_text(path: Path, limit: int) -> str:
    """The first `limit` characters of a PDF or a text file."""
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise BadInput(f"{path} is absent or over {MAX_BYTES >> 20} MiB. Give the paper's file.")
    with path.open("rb") as file:
        start = file.read(4 * limit + 1024)
    is_pdf = b"%PDF-" in start[:1024] or path.suffix == ".pdf"
    text = _pdf_text(path, limit) if is_pdf else start.decode("utf-8-sig", "replace")
    return text if len(text) <= limit else f"{text[:limit]}\n[The rest is left out.]"


def _pdf_text(path: Path, limit: int) -> str:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    text = ""
    try:
        for page in PdfReader(path).pages[:MAX_PAGES]:
            text += page.extract_text() + "\n"
            if len(text) > limit:
                break
    except Exception as error:  # pypdf raises many kinds on a damaged file.
        raise BadInput(f"{path} cannot be read: {error}. Give a whole PDF, or text.") from None
    return text
