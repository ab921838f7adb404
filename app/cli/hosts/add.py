from pathlib import Path
from typing import Any

import click

from app.cli.hosts._checks import show_checks
from app.cli.output import duration, json_option, progress
from runner.control import hosting
from runner.host.options import DEFAULT_FOLDER, Cluster, HostOptions
from runner.sandbox import NAMES
from runner.store import Store
from tasks.errors import BadInput


@click.command("add")
@click.argument("name")
@click.option("--address", help="What to give ssh, such as user@host. The default is NAME.")
@click.option(
    "--ssh-config",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="A file of ssh settings to use in place of your own.",
)
@click.option("--folder", default=DEFAULT_FOLDER, help="Where to work there, from the home.")
@click.option("--python", help="A Python 3.11 or newer there. The default is to look for one.")
@click.option("--slots", type=click.IntRange(1), help="How many runs at once.")
@click.option("--sandbox", type=click.Choice(NAMES), help="For runs that name none.")
@click.option("--slurm", is_flag=True, help="A cluster. With no --address, sbatch runs here.")
@click.option("--partition", help="Slurm: the partition.")
@click.option("--account", help="Slurm: the account.")
@click.option("--gpu-type", help="Slurm: the type in --gres, such as h100.")
@click.option("--time-limit", callback=duration, help="Slurm: the longest job allowed.")
@click.option("--key-file", help="Slurm: a file there, with lines like ANTHROPIC_API_KEY=...")
@click.option("--sbatch", multiple=True, help="Slurm: one more option, such as --qos=low.")
@json_option
def command(
    name: str,
    address: str | None,
    ssh_config: Path | None,
    folder: str,
    python: str | None,
    slots: int | None,
    sandbox: str | None,
    slurm: bool,
    **cluster: Any,
) -> None:
    """Install the worker on an SSH host or a Slurm cluster, check it, and add it.

    It uses your own OpenSSH settings, and never accepts an unknown host key.
    """
    if any(cluster.values()) and not slurm:
        raise BadInput("Those options are for a Slurm cluster. Add --slurm, or leave them out.")
    if slurm and sandbox == "docker":
        raise BadInput("Slurm jobs use the local sandbox. Leave out --sandbox.")
    options = HostOptions(
        address=address or (None if slurm else name),
        ssh_config=str(ssh_config) if ssh_config else None,
        folder=folder.removeprefix("~/"),
        python=python,
        slots=slots,
        sandbox=sandbox,
        cluster=Cluster(**cluster) if slurm else None,
    )
    checks = hosting.add(Store(), name, options, progress)
    show_checks(name, checks, f"{name} was added.", f"{name} was not added.")
