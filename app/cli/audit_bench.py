"""`assay audit-bench`"""

from pathlib import Path

import click

from app.cli.output import fields, json_option, progress, show, table
from audit.bench import Bench, Figures, run_bench
from audit.judge import model_layers
from audit.model import total_cost
from runner.home import Home
from runner.judge import configured_judge

_RATES = ("recall", "false_alarms", "right_kind", "right_line", "near_line")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@json_option
def command(folder: Path) -> None:
    """Measure the audit's error rates on the labelled cases in DIR.

    DIR holds labels.json, and one evidence folder for each case under cases/. The model layers run,
    and cost money, if a judge model is configured.
    """
    layers = model_layers(configured_judge(Home.find()))
    bench = run_bench(folder, layers, progress)
    text = f"{_rates(bench)}\n\nIn brackets: 95% Wilson intervals.\n\n{_cases(bench)}"
    if layers:
        cost = total_cost(bench.layers[layer.name].cost for layer in layers)
        text += "\n\nThe judge's cost is " + ("unknown." if cost is None else f"${cost:.2f}.")
    show(bench.model_dump(mode="json"), text)


def _rates(bench: Bench) -> str:
    columns: dict[str, Figures] = {"overall": bench.overall}
    columns |= {name: layer for name, layer in bench.layers.items() if "ran" in layer.statuses}
    rows = [
        [name.replace("_", " "), *(getattr(figures, name) for figures in columns.values())]
        for name in _RATES
    ]
    rows += [
        [f"recall: {kind}", *(figures.recall_by_kind[kind] for figures in columns.values())]
        for kind in bench.overall.recall_by_kind
    ]
    return table(["", *columns], rows)


def _cases(bench: Bench) -> str:
    statuses = [
        (name, ", ".join(f"{status} on {count}" for status, count in layer.statuses.items()))
        for name, layer in bench.layers.items()
    ]
    return fields(
        [
            ("cases", bench.cases),
            ("missed", " ".join(bench.overall.missed)),
            ("wrongly flagged", " ".join(bench.overall.wrongly_flagged)),
            ("incomplete", " ".join(bench.incomplete)),
            *statuses,
        ]
    )
