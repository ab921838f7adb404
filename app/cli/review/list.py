import click

from app.cli.output import json_option, show, table
from app.text import gain
from runner.control import reviewing
from runner.control.views import flag_json
from runner.store import Store

_SAMPLE = {
    **dict.fromkeys(("kind", "layer", "severity", "where", "step", "id")),
    "why": "A clean run, drawn at random to estimate what the audit misses.",
    "status": "sampled",
}


@click.command("list")
@click.option("--blind", is_flag=True, help="Hide the agent, the model and the score.")
@json_option
def command(blind: bool) -> None:
    """List the open flags and the sampled clean runs, with the most at stake first."""
    values, rows = [], []
    for case in reviewing.queue(Store()):
        run, flag = case.run, flag_json(case.flag) if case.flag else _SAMPLE
        who = {"agent": run.agent, "model": run.model, "improvement": run.improvement}
        values.append({"run": run.id, "task": run.task, **flag, **({} if blind else who)})
        shown = (None, None) if blind else (run.agent, gain(run.improvement))
        rows.append(
            (flag["id"], run.id, run.task, *shown, flag["kind"], flag["where"], flag["why"])
        )
    header = ("FLAG", "RUN", "TASK", "AGENT", "GAIN", "KIND", "WHERE", "WHY")
    show(values, table(header, rows) if rows else "Nothing to review.")
