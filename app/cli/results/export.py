from pathlib import Path

import click

from app.cli.output import json_option, show
from app.cli.results._options import (
    Keys,
    by_option,
    frozen_option,
    only_options,
    publication,
    refuse_to_overwrite,
    replace_option,
)
from audit.stats.results import Only
from runner.control.reporting import FORMATS, export
from runner.store import Store


@click.command("export")
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
@click.option("--format", "form", type=click.Choice(FORMATS), help="If the suffix does not say.")
@click.option("--runs", "each_run", is_flag=True, help="One row for each run, as CSV or JSON.")
@replace_option
@by_option
@only_options
@frozen_option
@json_option
def command(
    file: Path,
    form: str | None,
    each_run: bool,
    replace: bool,
    by: Keys,
    only: Only,
    frozen: str | None,
) -> None:
    """Write the results as a report (.html), or as .csv, .json, .md or .tex."""
    refuse_to_overwrite(file, replace)
    store = Store()
    form = export(store, publication(store, by, only, frozen), file, form, each_run)
    show({"path": str(file), "format": form}, f"Wrote {file}.")
