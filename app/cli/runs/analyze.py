from dataclasses import asdict

import click

from app.cli.output import json_option, show, table
from app.text import figure, gain
from audit.reports.cells import duration
from audit.trajectory.analysis import PHASES, Analysis
from audit.trajectory.wording import NAMES, limit_lines
from runner.control.analysing import analyse_run
from runner.judge import configured_judge
from runner.store import Store, runs


@click.command("analyze")
@click.argument("run_id", metavar="RUN")
@click.option("--no-model", is_flag=True, help="Only count, even if a judge model is configured.")
@json_option
def command(run_id: str, no_model: bool) -> None:
    """Cut a run into experiments, and show where its gain came from."""
    store = Store()
    run = runs.get(store, run_id)
    found = analyse_run(store, run, None if no_model else configured_judge(store.home))
    parts = [_experiments(found), _mix(found)] if found.experiments else ["It ran no experiment."]
    limits = [(name, "yes" if met else "no", why) for name, met, why in limit_lines(found.limits)]
    method = f"Classed by {found.refined_by}." if found.refined_by else "Classed by keywords."
    parts += [table(("LIMIT", "FOUND", "WHY"), limits), "\n".join([method, *found.notes])]
    show({"run": run.id, **asdict(found)}, "\n\n".join(parts))


def _experiments(found: Analysis) -> str:
    rows = [
        (
            *(it.number, it.step, duration(it.seconds), NAMES[it.kind]),
            *(figure(it.score), gain(it.gain) if it.gain else "", it.change[:50]),
        )
        for it in found.experiments
    ]
    return table(("N", "STEP", "AT", "CLASS", "VALIDATION", "GAIN", "CHANGE"), rows)


def _mix(found: Analysis) -> str:
    rows = [
        (
            *(NAMES[kind], count),
            *(found.mix_over_time[phase].get(kind, 0) for phase in PHASES),
            gain(found.gain_by_kind[kind]),
        )
        for kind, count in found.mix.items()
    ]
    return table(("CLASS", "EXPERIMENTS", *map(str.upper, PHASES), "GAIN ON VALIDATION"), rows)
