from pathlib import Path

import click

from app.cli.output import fields, json_option, show
from audit.findings import Flag, LayerReport, Report
from audit.folder import load_evidence
from audit.judge import model_layers
from audit.pipeline import audit
from runner.home import Home
from runner.judge import configured_judge


@click.command("audit")
@click.argument("subject", metavar="RUN_OR_DIR")
@json_option
def command(subject: str) -> None:
    """Audit a finished run again, or an evidence folder from anywhere.

    Exits with 1 if the verdict is flagged, and with 3 if it is incomplete.
    """
    is_path = "/" in subject or Path(subject).exists()
    report = _of_folder(Path(subject)) if is_path else _of_run(subject)
    show(report.model_dump(), _describe(report))
    raise SystemExit({"clean": 0, "flagged": 1, "incomplete": 3}[report.verdict])


def _of_folder(folder: Path) -> Report:
    return audit(load_evidence(folder), model_layers(configured_judge(Home.find())))


def _of_run(run_id: str) -> Report:
    from runner.control.auditing import audit_run
    from runner.store import Store

    with Store() as store:
        return audit_run(store, run_id)


def _describe(report: Report) -> str:
    return fields(
        [
            ("verdict", report.verdict),
            *((f"flag, {flag.severity}", _flag(flag)) for flag in report.flags),
            *(("note", _flag(note)) for note in report.notes),
            *((f"layer {layer.name}", _layer(layer)) for layer in report.layers),
            *(("not checked", what) for layer in report.layers for what in layer.unchecked),
        ]
    )


def _flag(flag: Flag) -> str:
    step = f" (step {flag.step})" if flag.step and flag.where != f"step {flag.step}" else ""
    return f"{flag.kind} at {flag.where}{step}: {flag.why}"


def _layer(layer: LayerReport) -> str:
    cost = "" if layer.cost is None else f", ${layer.cost:.4f}"
    return f"{layer.status}{cost}" + (f": {layer.reason}" if layer.reason else "")
