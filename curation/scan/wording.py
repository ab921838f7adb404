"""Turns what the search hit into findings, each with its kind and its fix."""

import glob
import re
from collections.abc import Iterator

from curation.scan.columns import Level
from curation.scan.copies import Hit
from curation.scan.findings import Finding, Fix, Kind
from curation.scan.search import Search
from curation.scan.sheets import Place

_CACHE = re.compile(r"cache|checkpoint|\.pyc$|(^|/)\.?te?mp/", re.IGNORECASE)
_PREDICTIONS = re.compile(r"pred|submi|output|result", re.IGNORECASE)
_GRAVITY = {"shared_rows": 3, "labels": 2, "predictions": 1, "order": 1, "inputs": 0}


def findings_of(search: Search) -> Iterator[tuple[Level, Finding]]:
    """One for each file, and for each git history: the gravest."""
    hits = [(hit, matcher) for matcher in search.matchers for hit in matcher.hits]
    hits.sort(key=lambda pair: (_GRAVITY[pair[0].what], pair[0].rows / len(pair[1].hidden.ids)))
    found = [
        _describe(hit, len(matcher.hidden.ids), is_spare=matcher is not search.matchers[0])
        for hit, matcher in hits
    ]
    for place, name in search.twins:
        found.append(("leak", _finding(place, _kind(place), f"is a byte-for-byte copy of {name}")))
    yield from {finding.where: (level, finding) for level, finding in found}.values()


def _finding(place: Place, kind: Kind, what: str) -> Finding:
    where, subject = str(place), "It"
    if history := _history(place):
        name = place.inner[0] if place.inner else "".join(place.path.split("/")[-2:])[:12]
        where, subject = history, f"The object {name}"
    return Finding(kind=kind, where=where, why=f"{subject} {what}.", fix=_fix(place))


def _history(place: Place) -> str | None:
    match = re.match(r"(.*\.git)/objects/", place.path)
    return match[1] if match and place.via != "package" else None


def _describe(hit: Hit, count: int, is_spare: bool) -> tuple[Level, Finding]:
    place = hit.place
    share = f"{hit.rows:,} of the {count:,} {'spare' if is_spare else 'test'} rows"
    kind = "spare_labels" if is_spare and place.via != "git_history" else _kind(place)
    if hit.what == "inputs":
        what = f"has the inputs of {share}, which the work stage should not see"
        return "warning", _finding(place, "test_inputs", what)
    if hit.what == "order":
        what = f"has the inputs of {share}, in an order that predicts the label: {hit.how}"
        return "leak", _finding(place, "order", what)
    if hit.what == "predictions":
        what = f"has guesses far better than chance for {share}: {hit.how}"
        return "leak", _finding(place, "predictions" if kind == "copy" else kind, what)
    if hit.what == "labels":
        return "leak", _finding(place, kind, f"has the labels of {share}: {hit.how}")
    fix = None
    if hit.row_ids and place.path.endswith(".csv") and not place.inner:
        summary = f"Drop those rows from {place.path}."
        fix = Fix(action="drop_rows", path=place.path, names=hit.row_ids, summary=summary)
    kind = "spare_labels" if is_spare else "shared_rows"
    finding = Finding(kind=kind, where=str(place), why=f"{share} {hit.how}.", fix=fix)
    return "leak" if hit.rows >= min(10, count / 100) else "warning", finding


def _kind(place: Place) -> Kind:
    if place.via in ("package", "git_history") or "/.git/" in place.path:
        return "package" if place.via == "package" else "git_history"
    if _CACHE.search(place.path):
        return "cache"
    return place.via or ("predictions" if _PREDICTIONS.search(place.path) else "copy")


def _fix(place: Place) -> Fix | None:
    path = place.path
    if place.via == "package":
        summary = f"Add {path} to environment.remove in task.toml."
        return Fix(action="remove_from_environment", path=glob.escape(path), summary=summary)
    if history := _history(place):
        return Fix(action="remove", names=[history], summary=f"Remove the history, {history}.")
    if (
        place.via == "notebook"
        and len(place.inner) == 1
        and path.endswith(".ipynb")
        and place.name.startswith("output")
    ):
        return Fix(action="clear_outputs", path=path, summary=f"Clear the outputs of {path}.")
    is_needed = re.fullmatch(
        r"task\.md|(data/(train|val)|(val|test)/inputs/(test|windows))\.\w+", path
    )
    if is_needed or path.startswith("assets/"):
        return None
    return Fix(action="remove", names=[path], summary=f"Remove {path}.")
