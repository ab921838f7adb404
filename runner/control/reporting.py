"""Writing the results to a file."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from audit.reports.markup import to_latex, to_markdown
from audit.reports.page import to_html
from audit.reports.publication import Publication
from audit.reports.spreadsheet import to_csv
from audit.stats.outcome import Outcome
from audit.trajectory.analysis import Analysis
from runner.control.analysing import analyse_run
from runner.store import Store, runs
from tasks.errors import AssayError, BadInput

FORMATS = ("html", "csv", "json", "markdown", "latex")
MAX_ANALYSED = 200

_SUFFIXES = {f".{name}": name for name in FORMATS} | {".md": "markdown", ".tex": "latex"}
_RECORDS: dict[str, Callable[[list[dict[str, Any]]], str]] = {
    "csv": to_csv,
    "json": lambda records: json.dumps(records, indent=2, allow_nan=False) + "\n",
}


def export(
    store: Store,
    publication: Publication,
    file: Path,
    form: str | None = None,
    each_run: bool = False,
) -> str:
    """Returns the format, which the file's suffix gives unless `form` does."""
    form = form or _SUFFIXES.get(file.suffix.lower())
    if form is None:
        raise BadInput(f"{file} names no format. End it in .html, .csv, .json, .md or .tex.")
    if not publication.results.rows:
        raise BadInput("There are no runs to export. See `assay results`.")
    text = _render(store, publication, form, each_run)
    # Without the mark, a spreadsheet reads UTF-8 in its own code page.
    marked = form == "csv" and not text.isascii()
    file.write_bytes(text.encode("utf-8-sig" if marked else "utf-8", "replace"))
    return form


def _render(store: Store, publication: Publication, form: str, each_run: bool) -> str:
    results = publication.results
    if form in _RECORDS:
        return _RECORDS[form](
            list(map(_run_json, results.outcomes)) if each_run else results.json()
        )
    if each_run:
        raise BadInput("--runs writes CSV or JSON. End the file's name in .csv or .json.")
    if form == "html":
        return to_html(replace(publication, trajectories=_trajectories(store, results.outcomes)))
    return to_markdown(publication) if form == "markdown" else to_latex(publication)


def _run_json(run: Outcome) -> dict[str, Any]:
    return asdict(run) | {"counts": run.counts}


def _trajectories(store: Store, outcomes: list[Outcome]) -> list[tuple[Outcome, Analysis]]:
    """Of the newest runs whose journals are here. No model is asked, so a report costs nothing."""
    own = [run for run in outcomes if run.counts and not run.imported and run.kind == "improve"]
    found = []
    for outcome in own[-MAX_ANALYSED:]:
        run = runs.find(store, outcome.id)
        # A frozen table may come from another store, in which the same id is another run.
        if run and (run.agent, run.seconds) == (outcome.agent, outcome.seconds):
            with suppress(AssayError, OSError):
                found.append((outcome, analyse_run(store, run)))
    return found
