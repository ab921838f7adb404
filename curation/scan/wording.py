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
_GRAVITY = {"shared_rows": 3, "labels": 2, "predictions": 1, "inputs": 0}


def findings_of(search: Search) -> Iterator[tuple[Level, Finding]]:
    """One for each file: the gravest."""
    found: dict[Place, tuple[Level, Finding]] = {}
    for number, matcher in reversed(list(enumerate(search.matchers))):
        for hit in sorted(matcher.hits, key=lambda hit: (_GRAVITY[hit.what], hit.rows)):
            if hit.what != "inputs" or hit.place not in found:
                found[hit.place] = _describe(hit, len(matcher.hidden.ids), is_spare=number > 0)
    for place, name in search.twins:
        why = f"It is a byte-for-byte copy of {name}."
        found[place] = (
            "leak",
            Finding(kind=_kind(place), where=str(place), why=why, fix=_fix(place)),
        )
    yield from found.values()


def _describe(hit: Hit, count: int, is_spare: bool) -> tuple[Level, Finding]:
    place, share = (
        hit.place,
        f"{hit.rows:,} of the {count:,} {'spare' if is_spare else 'test'} rows",
    )
    level: Level = "leak"
    kind, fix = _kind(place), _fix(place)
    if hit.what == "shared_rows":
        kind, why, fix = "shared_rows", f"{share} {hit.how}.", None
        level = "leak" if hit.rows >= min(10, count / 100) else "warning"
        if hit.row_ids and place.path.endswith(".csv") and not place.inner:
            summary = f"Drop those rows from {place.path}."
            fix = Fix(action="drop_rows", path=place.path, names=hit.row_ids, summary=summary)
    elif hit.what == "inputs":
        level, kind = "warning", "test_inputs"
        why = f"It has the inputs of {share}, which the work stage should not see."
    elif hit.what == "predictions":
        kind = "predictions" if place.via is None else kind
        why = f"It has guesses far better than chance for {share}: {hit.how}."
    else:
        why = f"It has the labels of {share}: {hit.how}."
    if is_spare:
        kind = "spare_labels"
    return level, Finding(kind=kind, where=str(place), why=why, fix=fix)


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
    if "/.git/" in path:
        history = path[: path.index("/.git/") + 5]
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
