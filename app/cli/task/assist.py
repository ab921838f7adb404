from dataclasses import asdict

import click

from app.cli.drafts import draft_argument, log
from app.cli.output import dollars, duration, fields, json_option, show
from app.text import figure
from curation import assist
from curation.draft import Draft


@click.command("assist")
@draft_argument
@click.option("--model", help="The model that the agent uses.")
@click.option("--agent", default="modular", metavar="NAME", help="The default is modular.")
@click.option("--time", "seconds", default="30m", callback=duration, help="The default is 30m.")
@click.option("--tokens", type=click.IntRange(1, 2**62), help="Its token budget.")
@click.option("--cost", type=float, callback=dollars, metavar="USD", help="Its budget.")
@click.option("--apply", "decision", flag_value="apply", help="Approve the last patch.")
@click.option("--discard", "decision", flag_value="discard", help="Throw the last patch away.")
@json_option
def command(
    draft: Draft,
    model: str | None,
    agent: str,
    seconds: float,
    tokens: int | None,
    cost: float | None,
    decision: str | None,
) -> None:
    """Have a model draft the repairs and `predict`, as a patch for you to approve."""
    if decision == "apply":
        assist.approve(draft)
        text = f"Applied. Check it with `assay task baseline {draft.name} --try`."
        return show({"applied": True}, text)
    if decision == "discard":
        assist.discard(draft)
        return show({"applied": False}, "Discarded.")
    proposal = assist.propose(draft, log, model, agent, seconds, tokens, cost)
    facts = [
        ("validation", figure(proposal.validation)),
        ("tokens", f"{proposal.tokens:,}"),
        ("not in the patch", ", ".join(proposal.left_out[:10])),
        ("patch", proposal.file),
        ("next", f"assay task assist {draft.name} --apply"),
    ]
    value = asdict(proposal) | {"file": str(proposal.file)}
    return show(value, f"{proposal.patch}\n{proposal.message}\n\n{fields(facts)}")
