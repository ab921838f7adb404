from collections import Counter
from pathlib import Path

import click

from app.cli.describe import tell
from app.cli.output import json_option, show, table
from runner.control import client
from runner.control.campaigns import file, planning, steering
from runner.store import Store, runs
from tasks.units import show_duration

_HEADER = ("TASK", "AGENT", "MODEL", "SKILLS", "TIME", "RUNS")


@click.command("start")
@click.argument("path", metavar="FILE.toml", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show the runs, GPU-hours and cost. Start nothing.")
@click.option("--wait", is_flag=True, help="Return only when its runs are done.")
@json_option
def command(path: Path, dry_run: bool, wait: bool) -> None:
    """Queue the runs of a campaign that are missing. They go on after you log out."""
    campaign, source = file.read(path)
    store = Store()
    plan = planning.plan(store, campaign) if dry_run else steering.start(store, campaign, source)
    if wait and not dry_run:
        client.wait(store, [r for r in runs.unfinished(store) if r.campaign == campaign.name], tell)
    ceiling = plan.cost_ceiling(campaign.cost_cap)
    names = ("task", "agent", "model", "skills", "seed", "allocation", "time_limit")
    value = {
        "name": campaign.name,
        "dry_run": dry_run,
        "total": plan.total,
        "missing": len(plan.missing),
        "hours": plan.hours,
        "gpu_hours": plan.gpu_hours,
        "cost_ceiling": ceiling,
        "runs": [
            {"id": run.id or None} | {name: getattr(run, name) for name in names}
            for run in plan.missing
        ],
    }
    groups = Counter(
        (r.task, r.agent, r.model, ", ".join(r.skills) or None, show_duration(r.time_limit or 0))
        for r in plan.missing
    )
    cost = "Nothing bounds the cost: set cost." if ceiling is None else f"At most ${ceiling:,.2f}."
    summary = (
        f"{campaign.name}: {len(plan.missing):,} of {plan.total:,} runs "
        f"{'would be' if dry_run else 'were'} queued, for up to {plan.hours:,.1f} hours of work "
        f"and {plan.gpu_hours:,.1f} GPU-hours. {cost}"
    )
    rows = [(*group, count) for group, count in groups.items()]
    show(value, f"{table(_HEADER, rows)}\n{summary}" if rows else summary)
