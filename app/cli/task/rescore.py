from dataclasses import asdict
from pathlib import Path

import click

from app.cli.output import json_option, progress, show
from app.cli.results.corrections import rescored_runs
from curation.rescoring import rescore
from runner.store import Store


@click.command("rescore")
@click.argument("name")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--reason", required=True, help="What was wrong with the scorer.")
@click.option("--accept", metavar="REASON", help="Go on if the baseline now misses the paper.")
@json_option
def command(name: str, folder: Path, reason: str, accept: str | None) -> None:
    """Score a task's stored predictions again, with a mended scorer.

    DIR is the task's folder with only its scorer, labels or metrics changed. It becomes a new
    version, to which every run moves, the baseline's too. The old figures stay on record.
    """
    done = rescore(Store(), name, folder, reason, accept, progress)
    show(asdict(done), rescored_runs(done))
