from pathlib import Path

import click

from app.cli.output import json_option, show
from runner.control.exporting import export_run
from runner.store import Store


@click.command("export")
@click.argument("run_id", metavar="RUN")
@click.option("--out", type=Path, metavar="DIR", help="A new folder. The default is ./RUN.")
@click.option(
    "--request",
    "requests",
    type=int,
    multiple=True,
    metavar="N",
    help="Also write the Nth model request, as the provider got it. Repeat for more.",
)
@json_option
def command(run_id: str, out: Path | None, requests: tuple[int, ...]) -> None:
    """Write a finished run's patch, report and transcript."""
    out = out or Path(run_id)
    names = export_run(Store(), run_id, out, requests)
    show({"folder": str(out.resolve()), "files": names}, "\n".join(str(out / n) for n in names))
