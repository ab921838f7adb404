"""The results of a store, live or frozen, with their history."""

import time
from collections.abc import Iterable, Sequence
from importlib.metadata import version

from audit.reports.publication import Publication
from audit.stats.notes import counted
from audit.stats.results import Only, Results, tabulate
from runner.store import Store, corrections, outcomes
from runner.store.corrections import Correction


def live(store: Store, by: Sequence[str] = ("agent",), only: Only | None = None) -> Publication:
    results = tabulate(outcomes.load(store), by, only)
    history = rescorings(corrections.every(store), results)
    return Publication(results, day(time.time()), version("assay"), history)


def rescorings(made: Iterable[Correction], results: Results) -> list[str]:
    """Withdrawals that are in force are among the table's own notes."""
    tasks = {run.task for run in results.outcomes}
    return [describe(one) for one in made if one.action == "rescore" and one.task in tasks]


def describe(correction: Correction) -> str:
    name = correction.task + (f" v{correction.version}" if correction.version else "")
    act = {
        "withdraw": f"withdrew {name}",
        "restore": f"put {name} back",
        "rescore": f"scored {counted(len(correction.changes), 'run')} of {name} again",
    }[correction.action]
    reason = f" ({correction.reason})" if correction.reason else ""
    return f"On {day(correction.time)}, {correction.who} {act}{reason}."


def day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(moment))
