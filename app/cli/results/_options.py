"""The options that choose and group runs."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from audit.reports.publication import Publication
from audit.stats.outcome import KEYS
from audit.stats.results import Only, parse_keys
from runner.control import publishing
from runner.store import Store
from tasks.errors import BadInput
from tasks.kinds import KINDS

Command = Callable[..., None]
Keys = tuple[str, ...] | None

DEFAULT_KEYS = ("agent",)

by_option = click.option(
    "--by",
    multiple=True,
    metavar="KEY[,KEY]",
    callback=lambda _context, _option, given: parse_keys(given) if given else None,
    help=f"Group by any of {', '.join(KEYS)}. The default is agent.",
)
replace_option = click.option("--replace", is_flag=True, help="Write over a file that exists.")
frozen_option = click.option(
    "--frozen", metavar="NAME_OR_FILE", help="Use the runs that `assay results freeze` pinned."
)


def publication(store: Store, by: Keys, only: Only, frozen: str | None) -> Publication:
    if frozen is None:
        return publishing.live(store, DEFAULT_KEYS if by is None else by, only)
    if only:
        raise BadInput(f"A frozen table has its own runs. Leave out --{next(iter(only))}.")
    from runner.control.freezing import remake

    return remake(store, frozen, by)


def only_options(command: Command) -> Command:
    """Adds `--task`, `--agent` and the like, which reach the command as one argument, `only`."""

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        only = {key: list(values) for key in (*KEYS, "kind") if (values := given.pop(key))}
        command(only=only, **given)

    decorated: Command = gathered
    for key in ("kind", *reversed(KEYS)):
        values = click.Choice(list(KINDS)) if key == "kind" else click.STRING
        text = f"Only runs with this {key.removesuffix('s')}. May be repeated."
        decorated = click.option(f"--{key}", multiple=True, type=values, help=text)(decorated)
    return decorated


def refuse_to_overwrite(file: Path, replace: bool) -> None:
    """The file might be the very table that was imported."""
    if file.is_file() and file.stat().st_size and not replace:
        raise BadInput(f"{file} exists. Choose another name, or give --replace.")
