from pathlib import Path

import click

from app.cli.output import json_option, show
from runner.control import labelling
from runner.store import Store


@click.command("export")
@click.argument("destination", metavar="DIR", type=click.Path(path_type=Path))
@json_option
def command(destination: Path) -> None:
    """Write the reviewed runs as a labelled set, for `assay audit-bench`."""
    count = labelling.export(Store(), destination)
    text = f"Wrote {count} case(s). Measure the audit with `assay audit-bench {destination}`."
    show({"cases": count, "path": str(destination)}, text)
