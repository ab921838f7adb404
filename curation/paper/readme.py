"""The claims in a repository's README: its Markdown and HTML tables, and its sentences."""

import html
import re
from pathlib import Path

from curation.figures import direction_of, find_metrics, parse_figure
from curation.paper.claims import Claim, claims_in
from curation.paper.grid import Grid, Row
from curation.paper.names import Vocabulary
from curation.paper.prose import claims_in_text

MAX_BYTES = 300_000
_MAX_LINE = 2_000
_RULE = re.compile(r"[|:\s-]*--[|:\s-]*")


def find_readme(repo: Path) -> Path | None:
    files = sorted(repo.glob("[Rr][Ee][Aa][Dd][Mm][Ee]*"))
    return next((file for file in files if file.is_file() and not file.is_symlink()), None)


def read_readme(repo: Path) -> str:
    file = find_readme(repo)
    if file is None:
        return ""
    with file.open("rb") as stream:
        return stream.read(MAX_BYTES).decode(errors="replace")


def readme_claims(text: str) -> list[Claim]:
    lines = [_plain(line[:_MAX_LINE]) for line in _html_rows_as_markdown(text).splitlines()]
    vocabulary = Vocabulary.learn("", " ".join(lines))
    claims = []
    for index, line in enumerate(lines):
        if index and "|" in line and _RULE.fullmatch(line):
            for claim in claims_in(_grid(lines, index), vocabulary):
                claims.append(claim.model_copy(update={"source": "README"}))
        elif "|" in line:
            claims += _named_cells(line)
    prose = "\n".join(line for line in lines if "|" not in line)
    for claim in claims_in_text(prose, vocabulary):
        claims.append(claim.model_copy(update={"source": "README"}))
    return sorted(claims, key=lambda claim: -claim.rank)


def _named_cells(line: str) -> list[Claim]:
    """Cells that name their own metric, as in the row `Cora | Acc: 81.0 %`."""
    dataset, *cells = _cells(line)
    claims = []
    for metric, _, rest in (cell.partition(":") for cell in cells):
        if (figure := parse_figure(rest)) and (direction := direction_of(metric)):
            claims.append(
                Claim(
                    method="",
                    dataset=dataset,
                    metric=metric.strip(),
                    value=figure.value,
                    spread=figure.spread,
                    percent=figure.percent,
                    direction=direction,
                    line=line,
                    source="README",
                    rank=4,
                )
            )
    return claims


def _html_rows_as_markdown(text: str) -> str:
    def convert(table: str) -> str:
        rows = [
            "|".join(" ".join(cell.split()) for cell in re.split(r"<t[dh][^<>]*>", row)[1:])
            for row in re.split(r"<tr[^<>]*>", table)[1:]
        ]
        return "\n".join(["", *(f"|{row}|" for row in [*rows[:1], "---", *rows[1:]]), ""])

    first, *rest = text.split("<table")
    parts = [part.partition("</table>") for part in rest]
    return first + "".join(convert(table) + after for table, _, after in parts)


def _plain(line: str) -> str:
    line = re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", line)
    return " ".join(html.unescape(re.sub(r"<[^<>]*>|\*\*|`", "", line)).split())


def _is_text(line: str) -> bool:
    return "|" not in line and any(map(str.isalpha, line))


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.removeprefix("|").removesuffix("|").split("|")]


def _grid(lines: list[str], rule: int) -> Grid:
    header = _cells(lines[rule - 1])
    body = []
    for line in lines[rule + 1 :]:
        if "|" not in line:
            break
        body.append((line, (_cells(line) + [""] * len(header))[: len(header)]))
    numeric = [
        index
        for index in range(1, len(header))
        if 2 * sum(parse_figure(cells[index]) is not None for _, cells in body) >= len(body)
    ]
    textual = range(numeric[0] if numeric else 0)
    rows = [
        Row([cells[i] for i in textual], [parse_figure(cells[i]) for i in numeric], line)
        for line, cells in body
    ]
    before = [line for line in lines[max(0, rule - 8) : rule - 1] if _is_text(line)]
    caption = next((line for line in reversed(before) if find_metrics(line)), "".join(before[-1:]))
    headings = [[header[index]] for index in numeric]
    corner = [header[index] for index in textual] if rows else []
    return Grid(headings, rows, corner, caption.lstrip("# ") or "Results")
