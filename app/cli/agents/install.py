import click

from app.cli.output import json_option, progress, show, table
from runner.home import Home
from runner.worker.agents.outside.packages import PACKAGES, install


@click.command("install")
@click.argument("names", nargs=-1, type=click.Choice(list(PACKAGES)))
@json_option
def command(names: tuple[str, ...]) -> None:
    """Download Claude Code and Codex from npm, at the versions that assay pins.

    They go into assay's own cache. Any other copy on this machine is left alone.
    """
    cache = Home.find().cache
    packages = [PACKAGES[name] for name in names or PACKAGES]
    for package in packages:
        progress(f"Installing {package.npm} {package.version}")
        install(package, cache)
    rows = [(package.agent, package.version, str(package.folder(cache))) for package in packages]
    header = ("name", "version", "path")
    value = [dict(zip(header, row, strict=True)) for row in rows]
    show(value, table([name.upper() for name in header], rows))
