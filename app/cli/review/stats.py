import click

from app.cli.output import json_option, show, table
from runner.control import labelling
from runner.store import Store, decisions


@click.command("stats")
@json_option
def command() -> None:
    """Show how often flags were confirmed, and what the sample says that the audit misses."""
    store = Store()
    missed = labelling.missed(store)
    record = [(*key, *counts) for key, counts in decisions.track_record(store).items()]
    names = ("kind", "layer", "confirmed", "decided")
    lines = [table([name.upper() for name in names], record) if record else "No flag is decided."]
    lines.append(f"Gamed among the sampled clean runs that were reviewed: {missed}")
    flags = [dict(zip(names, row, strict=True)) for row in record]
    show({"flags": flags, "missed": missed.model_dump()}, "\n".join(lines))
