import time
from collections.abc import Iterator
from dataclasses import asdict

import click

from app.cli.output import json_option, show, wants_json, write
from app.text import plain
from runner.control.client import wake
from runner.store import Store, logs, runs

_PAGE = 5000
_WITHIN_STEP = ("output", "text", "result")


@click.command("logs")
@click.argument("run_id", metavar="RUN")
@click.option("--follow", "-f", is_flag=True, help="Go on printing until the run is done.")
@click.option("--tail", type=click.IntRange(0), help="Start this many lines before the end.")
@json_option
def command(run_id: str, follow: bool, tail: int | None) -> None:
    """Print a run's steps and their output."""
    pages = _pages(Store(), run_id, follow, tail)
    if wants_json():
        show([asdict(line) for page in pages for line in page], "")
    for page in pages:
        if not write("\n".join(map(_text, page))):
            break


def _pages(store: Store, run_id: str, follow: bool, tail: int | None) -> Iterator[list[logs.Line]]:
    run = runs.get(store, run_id)
    start = 0 if tail is None else max(0, run.line_count - tail)
    while True:
        while page := logs.lines(store, run, start, _PAGE):
            start += len(page)
            yield page
        if not follow or run.state == "done":
            return
        wake(store)
        time.sleep(0.3)
        run = runs.get(store, run_id)


def _text(line: logs.Line) -> str:
    margin = "" if line.kind in _WITHIN_STEP else f"{line.step:>5} {line.kind}"
    return plain(f"{margin:<15} {line.text}")
