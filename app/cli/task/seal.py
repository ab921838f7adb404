from typing import get_args

import click

from app.cli.drafts import draft_argument, log, show_draft
from app.cli.output import json_option, show, table
from app.text import figure
from curation.draft import Draft
from curation.steps import seal
from runner.control.views import task_json
from runner.store import Store
from runner.store.hosts import LOCAL
from tasks.schema import Rules

_RULE = click.Choice([name for name in Rules.model_fields if name != "protected"])


@click.command("seal")
@draft_argument
@click.option("--allow", type=_RULE, multiple=True, help="Let agents do this.")
@click.option("--forbid", type=_RULE, multiple=True, help="Forbid agents this.")
@click.option("--protect", metavar="GLOB", multiple=True, help="Files that must not change.")
@click.option(
    "--public-labels",
    type=click.Choice(get_args(seal.Public)),
    default="unknown",
    help="Whether anyone can download the test labels, for the card.",
)
@click.option("--host", default=LOCAL, help="Where to run the probes.")
@json_option
def command(
    draft: Draft,
    allow: tuple[str, ...],
    forbid: tuple[str, ...],
    protect: tuple[str, ...],
    public_labels: seal.Public,
    host: str,
) -> None:
    """Step 7: run the probes, and seal the task if none gains. Exits 1 if one does."""
    changes: dict[str, object] = {rule: rule not in forbid for rule in (*allow, *forbid)}
    changes |= {"protected": list(protect)} if protect else {}
    task = seal.seal(Store(), draft, log, changes=changes, public_labels=public_labels, host=host)
    entry = draft.step("seal")
    probes = entry.details["probes"]
    if entry.status != "done":
        show_draft(draft, [], probes=probes)
        raise SystemExit(1)
    rows = [[it["probe"], it["run"], figure(it["score"]), it["ending"][:70]] for it in probes]
    rules = ", ".join(f"{name} {value}".lower() for name, value in seal.rules(draft))
    card = draft.home.card(task.hash)
    listing = table(["PROBE", "RUN", "SCORE", "ENDING"], rows)
    text = f"{listing}\n\nRules: {rules}.\n{entry.summary}. Its card is {card}."
    show(task_json(task) | {"probes": probes, "card": str(card)}, text)
