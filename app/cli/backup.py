from pathlib import Path

import click

from app.cli.output import json_option, show
from runner.control.backup import back_up
from runner.store import Store


@click.command("backup")
@click.argument("destination", metavar="DIR", type=click.Path(path_type=Path))
@json_option
def command(destination: Path) -> None:
    """Copy the store, the tasks and the runs into a new folder. Runs may be live.

    To restore it, set ASSAY_HOME to that folder.
    """
    path = back_up(Store(), destination)
    show({"path": str(path)}, f"Backed up to {path}. To restore it, set ASSAY_HOME to that folder.")
