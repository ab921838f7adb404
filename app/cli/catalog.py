from dataclasses import asdict
from pathlib import Path

import click

from app.cli.output import json_option, progress, show, table
from curation.catalog import index
from runner.home import Home


@click.group()
def command() -> None:
    """Load the Papers With Code archive, and search it offline."""


@command.command()
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@json_option
def load(files: tuple[Path, ...]) -> None:
    """Load evaluation tables, links to code, or papers. A FILE is JSON, gzipped or plain."""
    counts = [asdict(index.load(Home.find(), file, progress)) for file in files]
    total = {name: sum(count[name] for count in counts) for name in counts[0]}
    text = "Read {rows:,} results, {links:,} links and {papers:,} papers. {added:,} were new."
    show(total, text.format(**total))


@command.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 10_000), default=50, help="The most rows to show.")
@click.option("--live", is_flag=True, help="Ask the live Papers With Code service instead.")
@json_option
def search(words: tuple[str, ...], limit: int, live: bool) -> None:
    """Find results by paper, data set, method, metric, repository or arXiv id."""
    if live:
        from curation.catalog.live import PapersWithCode

        hits = PapersWithCode(Home.find()).search(" ".join(words), limit)
    else:
        hits = index.search(Home.find(), " ".join(words), limit)
    rows = map(_row, hits)
    listing = table(["ROW", "PAPER", "METHOD", "DATASET", "METRIC", "VALUE", "REPOSITORY"], rows)
    advice = f"Start a draft with `assay task import ROW`. {index.CREDIT}"
    text = f"{listing}\n\n{advice}" if hits else "Nothing matches. Try fewer words."
    show([hit.model_dump() for hit in hits], text)


def _row(hit: index.Hit) -> list[str | None]:
    short = (text and text[:24] for text in (hit.method, hit.dataset, hit.metric, hit.printed))
    return [hit.row, hit.paper[:44], *short, hit.repo]
