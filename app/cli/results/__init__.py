import click

from app.cli.folders import FolderGroup
from app.cli.output import json_option, show, table
from app.cli.results._options import Keys, by_option, frozen_option, only_options, publication
from audit.reports.publication import Publication
from audit.reports.tables import text_tables
from audit.stats.results import Only
from runner.store import Store


@click.command("results")
@by_option
@only_options
@frozen_option
@json_option
def _table(by: Keys, only: Only, frozen: str | None) -> None:
    subcommand = click.get_current_context().invoked_subcommand
    if subcommand is None:
        found = publication(Store(), by, only, frozen)
        show(found.results.json(), _text(found))
    elif by is not None or only or frozen:
        raise click.UsageError(f"Put the options after `{subcommand}`.")


def _text(found: Publication) -> str:
    if found.results.only and not found.results.rows:
        return "No run matches. Leave out a filter, or see `assay runs list`."
    if not found.results.rows:
        return "No runs. Start one with `assay run`, or bring some with `assay runs import`."
    parts = [
        f"{one.title}\n{table([name.upper() for name in one.header], one.rows)}"
        for one in text_tables(found.results)
    ]
    intervals = ["In brackets: 95% intervals."] if parts else []
    return "\n\n".join([*parts, "\n".join([*intervals, *found.notes])])


command = FolderGroup(__name__, "Show the results table, with a 95% interval on every rate.")
command.params, command.callback = _table.params, _table.callback
command.invoke_without_command, command.no_args_is_help = True, False
command.subcommand_metavar = "[COMMAND]"
