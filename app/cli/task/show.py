import click

from app.cli.describe import show_task
from app.cli.drafts import show_draft
from app.cli.output import json_option
from curation import overview
from curation.draft import Draft
from curation.register import find_or_add_builtin
from runner.store import Store


@click.command("show")
@click.argument("name")
@json_option
def command(name: str) -> None:
    """Show a task or a draft. NAME@2 is a task's version 2."""
    store = Store()
    draft = Draft.find(store.home, name)
    if draft in overview.listed(store) and draft is not None:
        show_draft(draft, overview.suite_notes(draft))
    else:
        show_task(find_or_add_builtin(store, name))
