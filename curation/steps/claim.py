"""Step 2: the published figure, confirmed by a person."""

import math
from importlib import resources

from pydantic import TypeAdapter

from curation.catalog import index
from curation.draft import Draft
from curation.figures import built_in_metric, direction_of, same_figure
from curation.instructions import write_instructions
from curation.paper.claims import Claim
from curation.paper.names import squash
from curation.paper.readme import read_readme, readme_claims
from tasks import metrics
from tasks.errors import BadInput
from tasks.schema import Direction

_CLAIMS = TypeAdapter(list[Claim])
_CHOSEN_ROW, _AGREED = 100, 2
SCORER = "score.py"


def offers(draft: Draft) -> list[Claim]:
    """From the paper, the README and the catalog. Their order holds until the source changes."""
    file = draft.work / f"offers-{draft.step('source').at}.json"
    if not file.exists():
        file.write_bytes(_CLAIMS.dump_json(_gather(draft)))
    return _CLAIMS.validate_json(file.read_bytes())


def _gather(draft: Draft) -> list[Claim]:
    claims = readme_claims(read_readme(draft.repo)) + _from_catalog(draft)
    claims += _CLAIMS.validate_python(draft.step("source").details.get("offers", []))
    if (draft.folder / "paper.pdf").exists():
        from curation.paper.proposals import read_with_model

        claims += read_with_model(draft.home, draft.folder / "paper.pdf").claims
    by_dataset: dict[str, list[Claim]] = {}
    for claim in claims:
        by_dataset.setdefault(squash(claim.dataset), []).append(claim)
    for claim in claims:
        others = _comparable(claim, by_dataset[squash(claim.dataset)])
        claim.rank += _AGREED * any(same_figure(other.value, claim.value) for other in others)
    return sorted(claims, key=lambda claim: -claim.rank)


def _from_catalog(draft: Draft) -> list[Claim]:
    facts = draft.step("source").details
    hits = index.about(draft.home, arxiv=facts.get("arxiv", ""), repo=facts.get("url", ""))
    if facts.get("row") and all(hit.row != facts["row"] for hit in hits):
        hits.append(index.get(draft.home, facts["row"]))
    return [
        Claim(
            method=hit.method or "",
            dataset=hit.dataset or "",
            metric=hit.metric or "",
            value=hit.value,
            spread=hit.spread,
            direction=hit.direction,
            percent="%" in f"{hit.metric}{hit.printed}",
            line=f"{hit.row}: {hit.printed}",
            source="catalog",
            rank=_CHOSEN_ROW if hit.row == facts.get("row") else 4 + 4 * bool(hit.direction),
        )
        for hit in hits
        if hit.value is not None
    ]


def _document(claim: Claim) -> str:
    return "paper" if claim.page else claim.source


def _comparable(claim: Claim, claims: list[Claim]) -> list[Claim]:
    """What other documents say of the same data set and metric."""
    return [
        other
        for other in claims
        if _document(other) != _document(claim)
        and squash(other.dataset) == squash(claim.dataset)
        and _kind(other.metric) == _kind(claim.metric)
    ]


def _kind(metric: str) -> str:
    return built_in_metric(metric) or squash(metric)


def cross_check(claim: Claim, claims: list[Claim]) -> list[str]:
    """For each other document, whether it gives the same figure."""
    said: dict[str, str] = {}
    for other in _comparable(claim, claims):
        where = _document(other)
        if same_figure(other.value, claim.value):
            said[where] = f"The {where} agrees."
        elif squash(other.method) == squash(claim.method):
            said.setdefault(where, f"The {where} says {other.shown} instead.")
    return list(said.values())


def choose(draft: Draft, number: int) -> Claim:
    claims = offers(draft)
    if not 1 <= number <= len(claims):
        raise BadInput(f"There is no offer {number}. `assay task claim {draft.name}` lists them.")
    return claims[number - 1]


def confirm(
    draft: Draft,
    offer: Claim | None,
    *,
    metric: str | None = None,
    value: float | None = None,
    direction: Direction | None = None,
    dataset: str | None = None,
    tolerance: float | None = None,
) -> None:
    """The offer, with any of its fields corrected. With no offer, give metric and value."""
    if offer is None:
        if not metric or value is None:
            raise BadInput("Choose an offer, or give both the metric and the value.")
        offer = Claim(method="", dataset="", metric=metric, value=value, source="maintainer")
    if not metric and (not offer.metric or offer.metric.endswith("?")):
        raise BadInput("This offer's table does not name its metric. Give the metric.")
    claim = offer.model_copy(update={"metric": metric or offer.metric})
    claim.dataset = dataset or claim.dataset
    if value is not None and value != claim.value:
        claim.value, claim.percent, claim.spread = value, False, None
        claim.source, claim.page, claim.line = "maintainer", None, ""
    if not math.isfinite(claim.value) or not 0 <= (tolerance or 0) < math.inf:
        raise BadInput("The value must be a number, and the tolerance a share from 0 up, as 0.05.")
    as_offered = offer.direction if claim.metric == offer.metric else None
    claim.direction = direction or as_offered or direction_of(claim.metric)
    fields = _metric_fields(claim)
    notes = cross_check(claim, offers(draft))
    if fields["published"] != claim.value:
        notes.append(f"{claim.value:g} is read as a percentage: rates run from 0 to 1.")
    if fields["scorer"] and not (draft.folder / SCORER).exists():
        template = resources.files("curation.adapter") / "scorer.txt"
        (draft.folder / SCORER).write_text(template.read_text(encoding="utf-8"), encoding="utf-8")
        notes.append(f"{claim.metric} is not built in. Write it in {draft.folder / SCORER}.")
    draft.configure(metric=fields | ({} if tolerance is None else {"tolerance": tolerance}))
    on = f" on {claim.dataset}" if claim.dataset else ""
    summary = f"{fields['name']} {fields['published']:g}{on}, from {claim.where}"
    draft.finish("claim", summary, {"claim": claim.model_dump(), "notes": notes})
    write_instructions(draft)


def _metric_fields(claim: Claim) -> dict[str, object]:
    name = claim.metric if claim.metric in metrics.NAMES else built_in_metric(claim.metric)
    if name is None:
        if claim.direction is None:
            raise BadInput(f"Is a higher {claim.metric} better? Give the direction: max or min.")
        fields = {"name": claim.metric, "published": claim.value, "scorer": SCORER}
        return fields | {"direction": claim.direction}
    known = metrics.builtin(name)
    if claim.direction not in (None, known.direction):
        raise BadInput(f"The direction of {name} is {known.direction}, not {claim.direction}.")
    percent = known.highest == 1 and (claim.percent or "%" in claim.metric or claim.value > 1)
    # A table of fractions can have a caption that says percent. An error of 0.8% is real, though.
    percent = percent and (claim.value > 1 or known.direction == "min")
    published = round(claim.value / 100, 12) if percent else claim.value
    if not known.lowest <= published <= known.highest:
        raise BadInput(f"{name} cannot be {claim.value:g}. Check the value and the metric.")
    return {"name": name, "direction": known.direction, "published": published, "scorer": None}
