import click

from app.cli.drafts import draft_argument
from app.cli.output import json_option, show
from curation.draft import Draft


@click.command("discard")
@draft_argument
@json_option
def command(draft: Draft) -> None:
    """Delete a draft and its repairs. Versions of it that are in the store stay."""
    draft.discard()
    show({"discarded": draft.name}, f"The draft {draft.name} is deleted.")
