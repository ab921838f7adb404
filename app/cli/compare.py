import textwrap
from dataclasses import asdict

import click

from app.cli.output import json_option, show, table
from app.cli.results._options import frozen_option, only_options, publication
from audit.reports import cells
from audit.stats.comparison import Comparison, Side, compare
from audit.stats.outcome import KEYS
from audit.stats.results import Only, choose
from runner.store import Store, outcomes


@click.command("compare")
@click.argument("a", metavar="AGENT_A")
@click.argument("b", metavar="AGENT_B")
@click.option(
    "--by",
    type=click.Choice([key for key in KEYS if key not in ("task", "domain")]),
    default="agent",
    help="What the two names are, if they are not agents.",
)
@only_options
@frozen_option
@json_option
def command(a: str, b: str, by: str, only: Only, frozen: str | None) -> None:
    """Tell whether A succeeds more often than B, on the tasks that both ran."""
    store = Store()
    runs = publication(store, None, {}, frozen).results.outcomes if frozen else outcomes.load(store)
    found = compare(choose(runs, only), a, b, by)
    show(asdict(found), _text(found))


def _text(found: Comparison) -> str:
    header = (found.by.upper(), "SUCCESS", "TASKS SOLVED", "AHEAD ON")
    sides = table(header, [_side(side, found.tasks) for side in (found.a, found.b)])
    low, high = (100 * end for end in found.coverage_ci)
    lines = [
        f"Tasks solved: {100 * found.coverage_difference:+.1f} points [{low:+.1f}, {high:+.1f}]"
    ]
    if found.improvement_difference is not None:
        gap = cells.gain(found.improvement_difference, found.improvement_ci)
        lines.append(f"Mean improvement: {gap}")
    parts = [
        sides,
        textwrap.fill(found.conclusion, 100),
        "\n".join(lines),
        "\n".join(found.warnings),
    ]
    return "\n\n".join(filter(None, parts))


def _side(side: Side, tasks: int) -> list[object]:
    success = f"{side.successes}/{side.runs} {side.success_rate:.1%}"
    return [side.name, success, f"{side.tasks_solved}/{tasks}", f"{side.tasks_ahead}/{tasks}"]
