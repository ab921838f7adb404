import os
from pathlib import Path

import click

from app.cli.describe import show_task
from app.cli.drafts import draft_json, log, show_draft
from app.cli.output import json_option, progress, show, table
from curation import archive, overview, suites
from curation.draft import Draft
from curation.steps import source as step
from runner.home import Home
from runner.store import Store


@click.command("import")
@click.argument("source")
@click.option("--name", help="The draft's name. The default comes from SOURCE.")
@click.option("--commit", help="The commit, tag or branch to pin. The default is the newest.")
@click.option("--paper", metavar="PDF_OR_ID", help="The paper, beside a repository.")
@click.option("--domain", help="Such as vision or graph. Results group by it.")
@click.option("--into", metavar="NAME", help="Give SOURCE to this draft instead of starting one.")
@json_option
def command(source: str, name: str | None, into: str | None, **more: str | None) -> None:
    """Step 1: start a draft from a repository, a paper or a row of the catalog.

    SOURCE is a git address, a folder, an arXiv id, a PDF or a row such as catalog:12.1. It may
    also be an exported task, or a checkout of DeltaML-Bench or Agent4Sci.
    """
    home = Home.find()
    if into:
        draft = Draft.open(home, into)
        step.add(draft, source, log, **more)
    elif os.path.isfile(source) and archive.is_archive(Path(source)):  # noqa: PTH113
        task = archive.import_task(Store(), Path(source))
        if task.state != "verified":
            progress(f"Reproduce its baseline here with `assay task verify {task.name}`.")
        return show_task(task)
    elif os.path.isdir(source) and suites.is_suite(Path(source)):  # noqa: PTH112
        return _show_suite(suites.import_suite(home, Path(source)))
    else:
        draft = step.start(home, source, log, name=name, **more)
    return show_draft(draft, step.warnings(draft))


def _show_suite(drafts: list[Draft]) -> None:
    rows = [[draft.name, overview.standing(draft), draft.step("claim").summary] for draft in drafts]
    listing = table(["TASK", "STATE", "CLAIM"], rows)
    text = f"{listing}\n\n`assay task show NAME` says what a draft still lacks."
    show([draft_json(draft) for draft in drafts], text)
