"""The command line. A command's module is imported only when that command runs."""

import importlib
import sys

import click

from app.cli.commands import COMMANDS
from app.cli.failures import report
from runner.collector import collect_seldom


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"app.cli.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="assay", prog_name="assay")
@click.option("--json", "as_json", is_flag=True, hidden=True)
@click.pass_context
def assay(ctx: click.Context, as_json: bool) -> None:
    """Tell whether a coding agent really improved a published ML result.

    With no command, this opens the terminal app.
    """
    ctx.meta["json"] = as_json
    if ctx.invoked_subcommand is None:
        importlib.import_module("app.tui").open_app()


def main() -> None:
    collect_seldom()
    try:
        assay(prog_name="assay")
    except Exception as error:
        sys.exit(report(error))
