from dataclasses import asdict

import click

from app.cli.output import json_option, show, table
from app.text import figure, gain
from runner.control.publishing import describe
from runner.store import Store, corrections
from runner.store.corrections import Correction


@click.command("corrections")
@json_option
def command() -> None:
    """List withdrawn tasks and mended scorers, with the figures before and after."""
    found = corrections.every(Store())
    parts = [rescored_runs(one) if one.changes else describe(one) for one in found]
    show([asdict(one) for one in found], "\n\n".join(parts) or "Nothing has been corrected.")


def rescored_runs(correction: Correction) -> str:
    rows = []
    for change in correction.changes:
        shown = [
            f"{form(change['before'][name])} -> {form(change['after'][name])}"
            for name, form in (("score", figure), ("improvement", gain))
        ]
        rows.append([change["run"], change["agent"], *shown])
    header = ("RUN", "AGENT", "SCORE", "GAIN")
    return f"{describe(correction)}\n{table(header, rows)}"
