from pathlib import Path
from typing import Any

import click

from app.cli.model_options import build, model_options
from app.cli.output import json_option, progress, show, table
from curation.split import SplitOptions, SplitResult, split

split_options = model_options(SplitOptions, without=["source"])


@click.command("split")
@click.argument("source", metavar="TABLE", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The task folder.")
@click.option("--replace", is_flag=True, help="Replace a split that is there already.")
@split_options
@json_option
def command(out: Path, replace: bool, **values: Any) -> None:
    """Split data into train, validation and hidden test parts.

    TABLE is a CSV, TSV, JSON Lines or Parquet file. It may also be a folder of files by class,
    or hold arrays: an .npz file, a pickle, or a folder of .npy files.
    """
    result = split(build(SplitOptions, values), out, replace=replace)
    for note in result.notes:
        progress(note)
    show(result.model_dump(), describe_split(result))


def describe_split(result: SplitResult) -> str:
    rows = [("all", result.train, result.val, result.test)]
    rows += [(name, n["train"], n["val"], n["test"]) for name, n in result.classes.items()]
    counts = table(["CLASS" if result.classes else "ROWS", "TRAIN", "VAL", "TEST"], rows[:21])
    return f"Split: {result.method}, seed {result.seed}. Ids: {result.ids}.\n{counts}"
