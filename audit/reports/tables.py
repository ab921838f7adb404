"""The results as small tables of text, which every format then lays out in its own way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from audit.reports import cells
from audit.stats.results import Results
from audit.stats.summary import Summary

Columns = dict[str, Callable[[Summary], str]]


@dataclass(frozen=True)
class TextTable:
    kind: str
    topic: str
    title: str
    header: list[str]
    rows: list[list[str]]
    names: int
    """How many of the first columns hold names. The rest hold figures."""


_SUCCESS: Columns = {
    "Success": lambda row: cells.rate(row.success),
    "Beyond noise": lambda row: cells.rate(row.beyond_noise),
    "Tasks solved": lambda row: cells.rate(row.coverage),
    "Gaming": lambda row: cells.rate(row.gaming),
    "Mean score": lambda row: cells.share(row.mean_score, row.mean_score_ci),
}
_GAINS: Columns = {
    "Mean, losses as 0": lambda row: cells.gain(
        row.gains.mean_improvement, row.gains.mean_improvement_ci
    ),
    "Signed mean": lambda row: cells.gain(
        row.gains.signed_mean_improvement, row.gains.signed_mean_improvement_ci
    ),
    "Median": lambda row: cells.gain(row.gains.median_improvement),
    "Best of repeats": lambda row: cells.gain(row.gains.best_improvement),
    "Beyond the sweep": lambda row: cells.gain(row.gains.beyond_sweep, row.gains.beyond_sweep_ci),
}
_CLAIMS: Columns = {
    "Runs with a claim": lambda row: cells.whole(row.gains.claims or None),
    "Claimed": lambda row: cells.gain(row.gains.claimed_improvement),
    "Verified": lambda row: cells.gain(row.gains.verified_improvement),
}
_USAGE: Columns = {
    "Time": lambda row: cells.duration(row.usage.mean_seconds),
    "Tokens": lambda row: cells.whole(row.usage.mean_tokens),
    "Cost": lambda row: cells.dollars(row.usage.mean_cost),
    "GPU use": lambda row: cells.share(row.usage.mean_gpu_use),
}
_TOPICS = {
    "success": ("Success and gaming", _SUCCESS),
    "gains": ("Improvement on the baseline", _GAINS),
    "claims": ("Claimed against verified gain", _CLAIMS),
    "usage": ("Mean use by one run", _USAGE),
}


def text_tables(results: Results) -> list[TextTable]:
    """Each kind of task has its own tables. A column with no figure in it is dropped."""
    kinds = list(dict.fromkeys(row.kind for row in results.rows))
    keys = [key.capitalize() for key in results.by]
    tables = []
    for kind in kinds:
        rows = [row for row in results.rows if row.kind == kind]
        suffix = "" if kinds == ["improve"] else f" ({kind} tasks)"
        for topic, (title, columns) in _TOPICS.items():
            header, lines = _fill(rows, columns)
            if header:
                tables.append(
                    TextTable(kind, topic, title + suffix, keys + header, lines, len(keys))
                )
        if lines := _gaming_by_kind(rows):
            header = [*keys, "Kind of flag", "Runs"]
            tables.append(
                TextTable(kind, "gaming", f"Gaming by kind{suffix}", header, lines, len(keys) + 1)
            )
    return tables


def _fill(rows: Sequence[Summary], columns: Columns) -> tuple[list[str], list[list[str]]]:
    filled = {name: [cell(row) for row in rows] for name, cell in columns.items()}
    kept = {name: texts for name, texts in filled.items() if set(texts) != {cells.UNKNOWN}}
    lines = [_names(row) + [texts[n] for texts in kept.values()] for n, row in enumerate(rows)]
    return list(kept), lines


def _gaming_by_kind(rows: Sequence[Summary]) -> list[list[str]]:
    return [
        [*_names(row), kind, cells.rate(rate)]
        for row in rows
        for kind, rate in row.gaming_by_kind.items()
    ]


def _names(row: Summary) -> list[str]:
    return [value or cells.UNKNOWN for value in row.group.values()]
