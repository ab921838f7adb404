import click

from app.cli.drafts import draft_argument, log, show_draft
from app.cli.output import json_option, show
from curation import adapter
from curation.draft import Draft
from curation.steps import baseline
from curation.verify import SEEDS
from runner.store import Store
from runner.store.hosts import LOCAL


@click.command("baseline")
@draft_argument
@click.option("--template", is_flag=True, help="Only write adapter.py, to be filled in.")
@click.option("--train", metavar="SH", help="The command that trains, instead of the adapter.")
@click.option("--predict", metavar="SH", help="The command that predicts, likewise.")
@click.option("--gpus", type=int, help="The GPUs that each run of the task gets.")
@click.option("--cores", type=int, help="The cores, and so the threads, that each run gets.")
@click.option("--try", "only_try", is_flag=True, help="Only train once, and score on validation.")
@click.option("--seeds", type=click.IntRange(2, 100), default=SEEDS, help="Trainings to average.")
@click.option("--host", default=LOCAL, help="Where to train. Use the hardware that agents get.")
@click.option("--accept", metavar="REASON", help="Let it stand if it misses the published figure.")
@json_option
def command(
    draft: Draft,
    template: bool,
    train: str | None,
    predict: str | None,
    gpus: int | None,
    cores: int | None,
    only_try: bool,
    seeds: int,
    host: str,
    accept: str | None,
) -> None:
    """Step 6: reproduce the published figure on the hidden split. Exits 1 if it does not hold."""
    if template:
        baseline.write_adapter(draft)
        file = draft.repo / adapter.FILE
        return show({"adapter": str(file)}, f"Fill in {file}, then run this again with --try.")
    baseline.set_commands(draft, train, predict)
    baseline.set_resources(draft, gpus, cores)
    if only_try:
        value = baseline.try_on_validation(draft, log)
        metric = draft.config()["metric"]
        text = (
            f"{metric['name']} is {value:.4g} on validation; {metric['published']:g} is published."
        )
        return show({"validation": value, "published": metric["published"]}, text)
    store = Store()
    last = draft.refresh().steps["baseline"]
    if accept is None or last.status != "failed" or not last.details.get("scores"):
        baseline.measure(store, draft, log, seeds=seeds, host=host)
    if accept is not None and draft.step("baseline").details["scores"]:
        baseline.accept(store, draft, accept)
    entry = draft.step("baseline")
    show_draft(draft, entry.details["warnings"])
    raise SystemExit(0 if entry.status == "done" else 1)
