from pathlib import Path

import click

from app.cli.output import json_option, show
from curation.archive import export_task
from runner.store import Store, tasks


@click.command("export")
@click.argument("name")
@click.argument("file", type=click.Path(path_type=Path), required=False)
@json_option
def command(name: str, file: Path | None) -> None:
    """Write a task to one archive, by default NAME.tar.gz, which `assay task import` reads.

    It holds the test labels, so keep it from agents.
    """
    store = Store()
    task = tasks.get(store, name)
    file = file or Path(f"{task.name}.tar.gz")
    export_task(store, task, file)
    value = {"name": task.name, "hash": task.hash, "file": str(file)}
    show(value, f"Wrote {file}, with the content hash {task.hash}.")
