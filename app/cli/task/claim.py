from typing import Any

import click

from app.cli.drafts import draft_argument, show_draft
from app.cli.output import json_option, show
from app.cli.paper import claims_table
from curation.draft import Draft
from curation.steps import claim

_SHOWN = 25


@click.command("claim")
@draft_argument
@click.option("--find", metavar="WORDS", default="", help="List only offers with these words.")
@click.option("--pick", metavar="N", type=int, help="Confirm this offer.")
@click.option("--metric", help="The metric, instead of the offer's.")
@click.option("--value", type=float, help="The published figure, instead of the offer's.")
@click.option("--direction", type=click.Choice(["max", "min"]), help="Which way is better.")
@click.option("--dataset", help="The data set's name, instead of the offer's.")
@click.option("--tolerance", type=float, help="How far a reproduction may be off: 0.05 is 5%.")
@json_option
def command(draft: Draft, find: str, pick: int | None, **fields: Any) -> None:
    """Step 2: list the figures that the paper, README and catalog offer, or confirm one."""
    if pick is not None or any(value is not None for value in fields.values()):
        claim.confirm(draft, None if pick is None else claim.choose(draft, pick), **fields)
        return show_draft(draft, draft.step("claim").details["notes"])
    offers = claim.offers(draft)
    found = {n: offer for n, offer in enumerate(offers, start=1) if offer.matches(find)}
    shown = dict(list(found.items())[:_SHOWN])
    lines = [claims_table(shown), ""] if shown else []
    lines.append(f"{len(shown)} of {len(offers)} offers. Narrow them with --find WORDS.")
    lines.append("Confirm one with --pick N, or give your own with --metric and --value.")
    value = [
        {"number": number, **offer.model_dump(), "checks": claim.cross_check(offer, offers)}
        for number, offer in found.items()
    ]
    return show(value, "\n".join(lines))
