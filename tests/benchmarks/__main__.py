"""`make bench`: measures the table of docs/performance.md. Each row is a module with `measure`."""

import importlib
import multiprocessing
import os
import platform

import click

from tests.benchmarks.measuring import NotMeasured

ROWS = (
    "trivial_run",
    "shell_command",
    "training",
    "gateway",
    "start_up",
    "first_frame",
    "long_log",
    "live_runs",
    "results",
    "audit",
    "sealing",
    "idle",
    "snapshots",
    "long_run",
)


def report(row, quick):
    click.echo(f"{row} (load {os.getloadavg()[0]:.1f})")
    try:
        for figure in importlib.import_module(f"tests.benchmarks.{row}").measure(quick):
            click.echo(f"  {figure}")
    except NotMeasured as reason:
        click.echo(f"  not measured: {reason}")


@click.command()
@click.argument("rows", nargs=-1, type=click.Choice(ROWS))
@click.option("--quick", is_flag=True, help="Tiny sizes, to try the benchmarks themselves.")
def main(rows, quick):
    """Measure these rows, or all. Exits with 1 if one broke, but not for a missed goal."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "CLAUDE", "CODEX_", "ASSAY_", "INSPECT_")):
            del os.environ[name]
    # An installed program starts from bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    click.echo(f"{os.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}")
    if quick:
        click.echo("These sizes are tiny, so the figures say nothing about the goals.")
    broken = False
    for row in rows or ROWS:
        # In a process of its own, so that no row inherits another's memory or variables.
        process = multiprocessing.get_context("fork").Process(target=report, args=(row, quick))
        process.start()
        process.join()
        broken |= process.exitcode != 0
    raise SystemExit(int(broken))


if __name__ == "__main__":
    main()
