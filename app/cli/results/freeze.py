import click

from app.cli.output import json_option, show
from app.cli.results._options import DEFAULT_KEYS, Keys, by_option, only_options
from audit.stats.notes import counted
from audit.stats.results import Only
from runner.control.freezing import freeze
from runner.store import Store


@click.command("freeze")
@click.argument("name", required=False)
@by_option
@only_options
@json_option
def command(name: str | None, by: Keys, only: Only) -> None:
    """Pin the runs, versions and decisions behind a table.

    `assay results --frozen NAME` makes it again, whatever has happened to the store since.
    """
    frozen = freeze(Store(), name, DEFAULT_KEYS if by is None else by, only)
    provisional = any(row["provisional"] for row in frozen.rows)
    value = frozen.model_dump(include={"name", "time", "who", "digest"})
    lines = [
        f"Froze {counted(len(frozen.runs), 'run')} as {frozen.name}. "
        f"Make the table again with `assay results --frozen {frozen.name}`."
    ]
    if provisional:
        lines.append("It is provisional, and stays so: some runs await review or a whole audit.")
    show(value | {"runs": len(frozen.runs), "provisional": provisional}, "\n".join(lines))
