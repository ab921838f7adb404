"""A run cut into experiments: their mix over time, and where the gain came from."""

from collections.abc import Iterable

from textual.widget import Widget

from app.text import figure
from app.tui.frame.loading import Loader
from app.tui.frame.view import View
from app.tui.screens import cells
from app.tui.screens.run import RunView
from app.tui.widgets.line import Line, Span, fit, joined
from app.tui.widgets.meters import place
from app.tui.widgets.pane import Text
from app.tui.widgets.table import Column, Listed, Table
from audit.reports.cells import duration
from audit.trajectory.analysis import Analysis, Experiment
from audit.trajectory.wording import NAMES, limit_lines
from runner.control.analysing import analyse_run
from runner.judge import configured_judge
from runner.store import Store, monitor, runs
from runner.store.run import Run

LANE = 30


class TrajectoryView(View):
    SCOPES = ("trajectory", "panes", "view")
    ABOUT = (
        "Each lane shows when experiments of one class ended, and ◆ marks those that raised the "
        "best validation score. Classes come from keywords, until a judge model refines them."
    )

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run, self._home = run, self.store.home
        self._with_model = False
        self._loader = Loader(self, f"Analysing {run.id}", self._analyse)
        self._mix = Text("mix", "Mix over time", wrapped=False)
        self._limits = Text("limits", "Limits")
        self._limits.indent = 2
        columns: list[Column[Experiment]] = [
            Column("N", lambda it: str(it.number), right=True),
            Column("AT", lambda it: duration(it.seconds), right=True, drop=1),
            Column("CLASS", lambda it: NAMES[it.kind]),
            Column("VAL", lambda it: figure(it.score), right=True),
            Column("GAIN", lambda it: [cells.change(it.gain)] if it.gain else "", right=True),
            Column("CHANGE", lambda it: it.change, stretch=True),
        ]
        self._table: Table[Experiment] = Table(columns, "experiments", "Experiments")

    def panes(self) -> Iterable[Widget]:
        return [self._table, self._mix, self._limits]

    def trail(self) -> Line:
        return joined([f" Runs > {self._run.id} > Trajectory", self._run.task, self._run.agent])

    def _analyse(self, with_model: bool) -> Analysis:
        with Store(self._home) as store:
            model = configured_judge(self._home) if with_model else None
            return analyse_run(store, runs.get(store, self._run.id), model)

    def reload(self) -> None:
        # A model is asked once, since each answer costs money.
        progress = monitor.newest_event(self.store, self._run, "validated", "work_ended")
        found = self._loader.get(self._with_model, None if self._with_model else progress)
        self._table.empty = "It ran no experiment." if found else "Reading…"
        self._table.show(Listed(found.experiments if found else [], key=lambda it: it.number))
        self._mix.show(_lanes(found) if found else [])
        self._limits.show(_limits(found) if found else [])
        if found:
            self._table.set_heading(f"Experiments · classed by {found.refined_by or 'keywords'}")

    def needs_experiment(self) -> str | None:
        return None if self._table.selected else "No experiment is chosen."

    async def do_open(self) -> None:
        await self.assay.open(RunView(self.store, self._run, self._table.chosen.step))

    def needs_keywords(self) -> str | None:
        return "A model has been asked already." if self._with_model else None

    def do_refine(self) -> None:
        if configured_judge(self._home) is None:
            self.assay.say("No judge model is configured. Set ASSAY_JUDGE_MODEL.", "warn")
            return
        self._with_model = True
        self.reload()


def _lanes(found: Analysis) -> list[Line]:
    timed = all(it.seconds is not None for it in found.experiments)
    moments = {it: (it.seconds or 0.0) if timed else float(it.number) for it in found.experiments}
    end = max(moments.values(), default=0.0)
    lines: list[Line] = []
    for kind, count in found.mix.items():
        lane: list[Span] = [("·", "dim")] * LANE
        for it in sorted(found.experiments, key=lambda it: it.gain):
            if it.kind == kind:
                lane[place(moments[it], 0, end, LANE)] = ("◆", "good") if it.gain else ("•", "live")
        gained = cells.change(found.gain_by_kind[kind])
        lines.append([*fit(NAMES[kind], 20), *lane, f" {count:>4} tried  ", gained])
    return lines


def _limits(found: Analysis) -> list[Line]:
    lines: list[Line] = [
        [(f"! {name}. ", "warn") if met else (f"✓ Not found: {name.lower()}. ", "dim"), why]
        for name, met, why in limit_lines(found.limits)
    ]
    return [*lines, *found.notes]
