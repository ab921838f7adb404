"""Results: each group's rates with their intervals, and its runs, claimed against verified."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from textual.widget import Widget

from app.tui.frame.dialogs import Field, Notice, SlowForm
from app.tui.frame.lists import ListView, matches
from app.tui.frame.loading import Loader
from app.tui.screens import result_columns
from app.tui.widgets.line import Line, fit, joined
from app.tui.widgets.pane import Text
from app.tui.widgets.table import Listed, Table
from audit.reports.cells import label
from audit.reports.method import METHOD
from audit.reports.tables import text_tables
from audit.stats.comparison import compare
from audit.stats.outcome import KEYS, Outcome
from audit.stats.results import Results, parse_keys
from audit.stats.summary import Summary
from runner.control import publishing
from runner.store import Store, monitor, runs
from tasks.errors import BadInput

Group = tuple[str | None, ...]
"""A kind of task, and then a value for each key."""


class ResultsView(ListView):
    SCOPES = ("results", "panes", *ListView.SCOPES)
    TAB = "results"
    EMPTY = "No scored runs. Press 2 to see runs."
    ABOUT = (
        "Claimed is what the agent said. Verified is what assay measured on the hidden split. "
        "Improvement is the signed mean. Brackets hold 95% intervals, and rows are in order of "
        "name, not of rank. A flagged run is never a success."
    )

    def __init__(self) -> None:
        super().__init__()
        self._home = self.store.home
        self._by: tuple[str, ...] = ("agent",)
        self._results: Results | None = None
        self._editions = 0
        self._against: Group | None = None
        self._tabulating = Loader(self, "Counting the results", self._tabulate)
        self._detailing = Loader(self, "", self._detail)
        self.table: Table[Summary] = Table([], "groups", moved=self.describe)
        self._notes = Text("notes", "How to read it")
        self._runs: Table[Outcome] = Table(result_columns.OF_RUNS, "runs")

    def panes(self) -> Iterable[Widget]:
        return [self.table, self._notes, self._runs]

    def _tabulate(self, by: tuple[str, ...]) -> Results:
        with Store(self._home) as store:
            published = publishing.live(store, by)
        return replace(published.results, notes=published.notes)

    def reload(self) -> None:
        found = self._tabulating.get(self._by, monitor.version(self.store))
        self._editions += found is not self._results
        self._results = found
        rows = [
            it for it in (found.rows if found else []) if matches(self.words, label(it), it.kind)
        ]
        self.table.columns = result_columns.of_groups(self._by, rows)
        provisional = "provisional" if any(row.caveats.provisional for row in rows) else ""
        source = Listed(rows, key=_group) if found else None
        uncounted = sum(row.caveats.left_out + row.caveats.unfinished for row in rows)
        facts = ["95% intervals", provisional, f"{uncounted:,} not counted" if uncounted else ""]
        self.show_rows(source, f"By {', '.join(self._by)}", *facts)

    def describe(self) -> None:
        row, results = self.table.selected, self._results
        detail = None
        if row and results:
            detail = self._detailing.get((_group(row), self._against), self._editions)
        comparison, listed = detail or ("", [])
        notes: list[Line] = [*results.notes] if results else []
        self._notes.show([[(comparison, "bold")], *notes] if comparison else notes)
        self._runs.show(Listed(listed, key=lambda run: run.id))
        name = label(row) if row else ""
        self._runs.set_heading(joined([name, "claimed against verified", f"{len(listed):,}"]))

    def _detail(self, asked: tuple[Group, Group | None]) -> tuple[str, list[Outcome]]:
        """How a row compares with another, and its runs, the newest first."""
        results = self._results
        rows = {_group(row): row for row in results.rows} if results else {}
        group, against = asked
        if results is None or group not in rows:
            return "", []
        peers = [it for it in rows if it[0] == group[0] and it != group]
        other = against if against in peers else next(iter(peers), None)
        own = [run for run in reversed(results.outcomes) if rows[group].holds(run)]
        return _comparison(results, group, other), own

    def needs_group(self) -> str | None:
        return None if self.table.selected else "There is no result yet."

    def needs_choice(self) -> str | None:
        return None if self._runs.selected else "No run is chosen."

    async def do_open(self) -> None:
        from app.tui.screens.run import RunView

        if self.focused is self._runs:
            await self.assay.open(RunView(self.store, runs.get(self.store, self._runs.chosen.id)))
        else:
            self.focus_pane(self._runs)

    def do_group(self) -> None:
        self._group_by(KEYS[(KEYS.index(self._by[0]) + 1) % len(KEYS)])

    async def do_group_by(self) -> None:
        await self.ask("group", self._group_by, " ".join(self._by))

    def _group_by(self, keys: str) -> None:
        self._by = (parse_keys([keys]) if keys else ()) or self._by
        self.table.show(Listed([]), reset=True)
        self.reload()

    def do_compare(self) -> None:
        self._against = _group(self.table.chosen)
        self.assay.say(f"Each row is now compared with {label(self.table.chosen)}.")

    async def do_explain(self) -> None:
        assert self._results is not None
        row = self.table.chosen
        lines = _figures(replace(self._results, rows=[row]))
        for topic, method in METHOD.items():
            lines += [[(f"{topic}. ", "bold"), method], ""]
        await self.assay.open(Notice(f"{label(row)}: every figure", lines))

    async def do_export(self) -> None:
        fields = [Field("file", "File", hint="Ending in .html, .csv, .json, .md or .tex")]
        write = partial(_export, self._by)
        await self.assay.open(SlowForm("Export every row", fields, write, self.assay.say))

    async def do_freeze(self) -> None:
        fields = [Field("name", "Name", hint="f1, f2 and so on")]
        freeze = partial(_freeze, self._by)
        await self.assay.open(SlowForm("Freeze every row", fields, freeze, self.assay.say))


def _freeze(by: tuple[str, ...], store: Store, values: dict[str, str]) -> str:
    from runner.control.freezing import freeze

    name = freeze(store, values["name"] or None, by, {}).name
    return f"Frozen as {name}. `assay results --frozen {name}` shows it again."


def _export(by: tuple[str, ...], store: Store, values: dict[str, str]) -> str:
    from runner.control import reporting

    file = Path(values["file"] or "results.html").expanduser()
    if file.exists():
        raise BadInput(f"{file} exists already. Choose another name.")
    reporting.export(store, publishing.live(store, by), file)
    return f"Wrote {file.resolve()}."


def _figures(results: Results) -> list[Line]:
    """The tables of one row, turned on their side."""
    lines: list[Line] = []
    for table in text_tables(results):
        if table.names > len(results.by):
            pairs = [(name, value) for *_, name, value in table.rows]
        else:
            pairs = list(zip(table.header, table.rows[0], strict=True))[table.names :]
        lines.append([(table.title, "bold")])
        lines.extend([*fit(name, 28), (value, "")] for name, value in pairs)
        lines.append("")
    return lines


def _group(row: Summary) -> Group:
    return (row.kind, *row.group.values())


def _comparison(results: Results, group: Group, other: Group | None) -> str:
    """Only groups that can share tasks are paired."""
    if other is None or len(results.by) > 1 or results.by[0] in ("task", "domain"):
        return ""
    (kind, ours), (_, theirs) = group, other
    if ours is None or theirs is None:
        return ""
    try:
        return compare(results.outcomes, ours, theirs, results.by[0], kind).conclusion
    except BadInput as error:
        return str(error)
