from dataclasses import asdict
from typing import get_args

import click

from app.cli.drafts import draft_argument, log, show_draft
from app.cli.output import fields, json_option, show
from curation.draft import Draft
from curation.environment.routes import RouteName
from curation.steps import environment


@click.command("env")
@draft_argument
@click.option("--plan", is_flag=True, help="Show both routes, and build nothing.")
@click.option(
    "--route",
    type=click.Choice(get_args(RouteName)),
    help="today ignores the repository's pins. older keeps them, on a Python of their time.",
)
@click.option("--python", metavar="VERSION", help="Such as 3.8.")
@click.option("--add", multiple=True, metavar="PACKAGE", help="Add or repin one, as in numpy<2.")
@click.option("--drop", multiple=True, metavar="PACKAGE", help="Leave one out.")
@click.option("--mend", is_flag=True, help="Rewrite the code of faults that have a plain mend.")
@click.option("--run", metavar="SH", help="Only run a command, on a copy of the repository.")
@json_option
def command(
    draft: Draft,
    plan: bool,
    route: RouteName | None,
    python: str | None,
    add: tuple[str, ...],
    drop: tuple[str, ...],
    mend: bool,
    run: str | None,
) -> None:
    """Step 3: infer the environment, build it, pin it, and try the code's imports in it."""
    found = environment.inferred(draft)
    if plan:
        lines = [("from", ", ".join(found.files) or "nothing"), ("advised", found.advised)]
        for name, way in found.routes.items():
            lines.append((name, f"Python {way.python or 'of today'}: {', '.join(way.pip)}"))
        return show(asdict(found), "\n".join([fields(lines), *(f"! {n}" for n in found.notes)]))
    if run:
        return show({"exit_status": 0}, environment.try_command(draft, run, log))
    environment.build(draft, environment.plan(draft, route, python, add, drop), log, mend=mend)
    details = draft.step("environment").details
    notes = [*details["mended"], *details["problems"], *found.notes]
    return show_draft(draft, notes, pins=details["pins"])
