from pathlib import Path
from typing import Any

import click

from app.cli.drafts import draft_argument, show_draft
from app.cli.model_options import build
from app.cli.output import json_option
from app.cli.task.split import split_options
from curation.draft import Draft
from curation.split import SplitOptions
from curation.steps import data


@click.command("cut")
@draft_argument
@click.argument("source", metavar="DATA", type=click.Path(path_type=Path))
@split_options
@json_option
def command(draft: Draft, **values: Any) -> None:
    """Step 4: split a draft's data, as `assay task split` does for a folder.

    Paths are looked for in the draft's repository first.
    """
    result = data.cut(draft, build(SplitOptions, values))
    show_draft(draft, result.notes, train=result.train, val=result.val, test=result.test)
