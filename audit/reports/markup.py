"""The results as Markdown and as LaTeX. Names and reasons stay text in both."""

import re
from collections.abc import Sequence

from audit.reports.cells import one_line
from audit.reports.publication import Publication
from audit.reports.tables import TextTable, text_tables

_INTERVALS = "In brackets: 95% intervals, with tasks as the sample."
_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # After a line break, these would be its options.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
}


def to_markdown(publication: Publication) -> str:
    parts = [_markdown_table(table) for table in text_tables(publication.results)]
    notes = [f"- {_markdown(note)}" for note in (_INTERVALS, *publication.notes)]
    return "\n\n".join([*parts, "\n".join(notes)]) + "\n"


def to_latex(publication: Publication) -> str:
    """The first table's caption carries the notes, so that they travel with it into a paper."""
    parts = [r"% Needs \usepackage{booktabs} and \usepackage{graphicx}."]
    for index, table in enumerate(text_tables(publication.results)):
        notes = [_INTERVALS, *publication.notes] if index == 0 else []
        parts.append(_latex_table(table, " ".join([f"{table.title}.", *notes])))
    return "\n\n".join(parts) + "\n"


def _markdown_table(table: TextTable) -> str:
    def line(row: Sequence[str]) -> str:
        return f"| {' | '.join([*map(_markdown, row[: table.names]), *row[table.names :]])} |"

    rule = "|" + " --- |" * table.names + " ---: |" * (len(table.header) - table.names)
    return "\n".join([f"### {table.title}", "", line(table.header), rule, *map(line, table.rows)])


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$#]", r"\\\g<0>", one_line(text))


def _latex_table(table: TextTable, caption: str) -> str:
    def line(row: Sequence[str]) -> str:
        figures = [re.sub(r"-(?=\d)", "$-$", _latex(cell)) for cell in row[table.names :]]
        return " & ".join([*map(_latex, row[: table.names]), *figures]) + r" \\"

    columns = "l" * table.names + "r" * (len(table.header) - table.names)
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{_latex(caption)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            line(table.header),
            r"\midrule",
            *map(line, table.rows),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    )


def _latex(text: str) -> str:
    return "".join(_LATEX.get(mark, mark) for mark in one_line(text))
