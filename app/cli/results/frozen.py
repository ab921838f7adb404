from pathlib import Path

import click

from app.cli.output import json_option, show, table
from app.cli.results._options import refuse_to_overwrite, replace_option
from runner.control import freezing
from runner.control.publishing import day
from runner.store import Store, freezes


@click.command("frozen")
@click.option(
    "--save",
    type=(str, click.Path(path_type=Path, dir_okay=False)),
    metavar="NAME FILE",
    help="Copy one to a file, from which any assay can make the table.",
)
@replace_option
@json_option
def command(save: tuple[str, Path] | None, replace: bool) -> None:
    """List the frozen tables, or save one."""
    store = Store()
    if save:
        name, file = save
        refuse_to_overwrite(file, replace)
        freezing.save(store, name, file)
        show({"path": str(file)}, f"Wrote {file}. Read it with `assay results --frozen {file}`.")
        return
    found = freezes.every(store)
    rows = [(it["name"], day(it["time"]), it["who"], it["runs"], it["digest"][:12]) for it in found]
    text = table(("NAME", "DAY", "BY", "RUNS", "DIGEST"), rows)
    show(found, text if found else "Nothing is frozen. Pin a table with `assay results freeze`.")
