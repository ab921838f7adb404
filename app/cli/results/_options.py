"""The options that choose and group runs."""

import functools
from collections.abc import Callable
from typing import Any

import click

from audit.stats.outcome import KEYS
from audit.stats.results import parse_keys
from tasks.kinds import KINDS

Command = Callable[..., None]

by_option = click.option(
    "--by",
    multiple=True,
    metavar="KEY[,KEY]",
    callback=lambda _context, _option, given: parse_keys(given),
    help=f"Group by any of {', '.join(KEYS)}. The default is agent.",
)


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
