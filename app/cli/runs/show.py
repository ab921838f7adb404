import click

from app.cli.output import fields, json_option, show
from app.text import figure, gain
from runner.control.integrity import journal_fault
from runner.control.views import runs_json
from runner.store import Store, flags, runs
from tasks.units import show_duration


@click.command("show")
@click.argument("run_id", metavar="RUN")
@json_option
def command(run_id: str) -> None:
    """Show one run, with its flags and the state of its journal."""
    store = Store()
    run = runs.get(store, run_id)
    layers = (flags.latest_report(store, run) or {}).get("layers", [])
    fault = journal_fault(store, run)
    folder = None if run.imported else str(store.home.run(run.id))
    [value] = runs_json(store, [run])
    value |= {"layers": layers, "journal_fault": fault, "folder": folder}
    noise = "beyond noise" if run.beyond_noise else "not beyond noise"
    if run.imported:
        noise = "noise unknown"
    pairs = [
        ("run", run.id),
        ("task", f"{run.task} v{run.task_version}" if run.task_version else run.task),
        ("agent", run.agent),
        ("model", run.served_model or run.model),
        ("state", run.waiting or run.state),
        ("ending", run.owner and f"{run.owner}: {run.reason}"),
        ("retry of", run.retry_of),
        ("published", figure(run.published)),
        ("baseline", figure(run.baseline)),
        ("validation", figure(run.best_validation)),
        ("claimed", f"{figure(run.claimed)} {run.claimed_split or ''}"),
        ("score", figure(run.score)),
        ("improvement", run.improvement is not None and f"{gain(run.improvement)}, {noise}"),
        ("verdict", run.verdict),
        *(
            (f"flag {flag['id']}", "{status}: {kind} at {where}: {why}".format(**flag))
            for flag in value["flags"]
        ),
        *((f"layer {layer['name']}", f"{layer['status']} {layer['reason']}") for layer in layers),
        ("time", run.seconds is not None and show_duration(run.seconds)),
        ("tokens", run.tokens or None),
        ("host", run.host and f"{run.host}, {run.sandbox} sandbox"),
        ("touched", run.touched and "a person opened a shell in it"),
        ("imported", run.imported and "from {file}, line {line}".format(**run.spec)),
        ("journal", fault),
        ("folder", folder),
    ]
    show(value, fields((name, text) for name, text in pairs if text is not False))
