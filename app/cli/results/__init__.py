import click

from app.cli.folders import FolderGroup
from app.cli.output import json_option, show, table
from app.cli.results._options import by_option, only_options
from audit.reports.tables import text_tables
from audit.stats.results import Only, Results, tabulate
from runner.store import Store, outcomes


@click.command("results")
@by_option
@only_options
@json_option
def _table(by: tuple[str, ...], only: Only) -> None:
    if click.get_current_context().invoked_subcommand is None:
        results = tabulate(outcomes.load(Store()), by, only)
        show(results.json(), _text(results))


def _text(results: Results) -> str:
    if not results.rows:
        return "No runs. Start one with `assay run`, or bring some with `assay runs import`."
    parts = [
        f"{found.title}\n{table([name.upper() for name in found.header], found.rows)}"
        for found in text_tables(results)
    ]
    return "\n\n".join([*parts, "\n".join(["In brackets: 95% intervals.", *results.notes])])


command = FolderGroup(__name__, "Show the results table, with a 95% interval on every rate.")
command.params, command.callback = _table.params, _table.callback
command.invoke_without_command, command.no_args_is_help = True, False
