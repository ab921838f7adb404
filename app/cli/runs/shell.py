import subprocess

import click

from app.cli.output import progress
from runner.control.shell import shell_command
from runner.store import Store


@click.command("shell")
@click.argument("run_id", metavar="RUN")
def command(run_id: str) -> None:
    """Open a shell in a working run's sandbox. The run is then marked as touched by a person."""
    shell = shell_command(Store(), run_id)
    progress(f"{run_id} is now marked as touched. Type exit to leave.")
    raise SystemExit(subprocess.call(shell))
