import click

from app.cli.output import duration, json_option, show, table
from runner.control import tidying
from runner.store import Store
from tasks.units import show_size


@click.command("gc")
@click.option("--dry-run", is_flag=True, help="Show what can be freed, and free nothing.")
@click.option("--older-than", callback=duration, help="Keep what was used since, such as 72h.")
@json_option
def command(dry_run: bool, older_than: float | None) -> None:
    """Free environments, and the trained weights of runs that need no more review.

    Records, predictions, code, logs and transcripts stay.
    """
    found = tidying.find_waste(Store(), older_than or 0.0)
    if not dry_run:
        for waste in found:
            tidying.free(waste)
    total = sum(waste.size for waste in found)
    items = [{"kind": waste.kind, "name": waste.name, "bytes": waste.size} for waste in found]
    rows = [(waste.kind, waste.name, show_size(waste.size)) for waste in found]
    summary = f"{show_size(total)} {'can be' if dry_run else 'was'} freed."
    text = f"{table(('KIND', 'OF', 'SIZE'), rows)}\n{summary}" if rows else "Nothing to free."
    show({"dry_run": dry_run, "bytes": total, "items": items}, text)
