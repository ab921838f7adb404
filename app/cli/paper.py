from pathlib import Path

import click

from app.cli.output import json_option, progress, show, table
from curation.paper.claims import Claim
from curation.paper.proposals import read_with_model
from runner.home import Home

_SHOWN = 25


def claims_table(claims: dict[int, Claim]) -> str:
    return table(
        ["#", "METHOD", "DATASET", "METRIC", "VALUE", "FROM"],
        [
            [
                number,
                claim.method[:36],
                claim.dataset[:24],
                claim.measure[:32],
                claim.shown,
                claim.where,
            ]
            for number, claim in claims.items()
        ],
    )


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--all", "everything", is_flag=True, help=f"Show every claim, not the first {_SHOWN}."
)
@json_option
def command(file: Path, everything: bool) -> None:
    """Read the results that the paper FILE claims, the likeliest main one first.

    It needs no key. Where a judge model is configured, that proposes claims too.
    """
    paper = read_with_model(Home.find(), file)
    for warning in paper.warnings:
        progress(warning)
    shown = paper.claims if everything else paper.claims[:_SHOWN]
    text = (
        claims_table(dict(enumerate(shown, start=1)))
        if shown
        else "No result was found in its tables or its text."
    )
    if len(shown) < len(paper.claims):
        text += f"\n\n{len(shown)} of {len(paper.claims)} claims. Add --all for the rest."
    claims = [claim.model_dump() for claim in paper.claims]
    show({"title": paper.title, "claims": claims}, f"{paper.title}\n\n{text}")
