from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from app.cli.model_options import build, model_options
from app.cli.output import json_option, progress, show
from audit.stats.notes import counted
from runner.control.importing import import_runs
from runner.store import Store
from tasks.tables import ReadOptions


@click.command("import")
@click.argument("file", metavar="FILE.csv", type=click.Path(path_type=Path))
@model_options(ReadOptions)
@json_option
def command(file: Path, **values: Any) -> None:
    """Bring in outcomes from elsewhere, one run on each row.

    The columns are task, agent, direction (max or min), baseline, score and verdict (clean,
    flagged or incomplete). These may follow: model, domain, allocation, skills, seed, claimed,
    seconds, tokens and cost. Importing a file again adds only the rows that are new.
    """
    found = import_runs(Store(), file, build(ReadOptions, values))
    for note in found.notes:
        progress(note)
    already = f" {found.already:,} of its rows had been imported before." if found.already else ""
    show(asdict(found), f"Imported {counted(found.imported, 'run')} from {file.name}.{already}")
