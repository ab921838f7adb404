"""One run, live: its transcript, validation curve, attempts, changes and hardware."""

from collections.abc import Iterable

from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from app.text import figure
from app.tui.screens import attempts, cells
from app.tui.screens.attempts import Attempt
from app.tui.screens.diff import Diff
from app.tui.screens.log import LogView
from app.tui.screens.run_actions import RunActions
from app.tui.screens.transcript import Steps
from app.tui.screens.usage import READINGS, usage_lines
from app.tui.widgets.chart import Chart, Curve
from app.tui.widgets.line import Line, joined
from app.tui.widgets.log import Log
from app.tui.widgets.pane import Pane, Text
from app.tui.widgets.table import Column, Listed, Table
from audit.events import Node, Telemetry, Validated, WorkEnded
from runner.store import Store, decisions, events, flags, hosts, logs, monitor, runs
from runner.store.run import Run


class RunView(RunActions):
    SCOPES = ("run", "one_run", "panes", "view")
    ABOUT = (
        "Choosing a step or an attempt moves the other panes to that moment. Moving up stops "
        "following. Validation scores are assay's own measurements, not the agent's claims."
    )

    def __init__(self, store: Store, run: Run, step: int | None = None) -> None:
        super().__init__()
        self.run = run
        self._first_step = step
        self._steps = Steps(store, run)
        self._attempts: list[Attempt] = []
        self._validations: list[tuple[int, float, Validated]] = []
        self._newest_attempt = -1
        self._stale = False
        self._outcome = Text("outcome", "Outcome")
        self._transcript = Log(self._steps, "transcript", moved=self._show_moment)
        self._chart = Chart("validation")
        self._diff = Diff(self, store.home, run)
        self._usage = Text("hardware", "Hardware", wrapped=False)
        columns = [Column("", attempts.name_cell), Column("", self._result, stretch=True)]
        self._tree: Table[Attempt] = Table(columns, "attempts", moved=self._attempt_chosen)
        self._tree.empty = "No attempt has been validated yet."
        for pane in (self._chart, self._tree, self._diff, self._usage):
            pane.add_class("side")

    def panes(self) -> Iterable[Widget]:
        left, right = Vertical(self._transcript, self._diff), Vertical(self._chart, self._tree)
        return [Horizontal(left, right, classes="columns"), self._usage, self._outcome]

    def focusable_panes(self) -> list[Pane]:
        return [self._transcript, self._chart, self._tree, self._diff, self._usage, self._outcome]

    def on_mount(self) -> None:
        if self._first_step is not None:
            self._transcript.go_to(self._first_step)

    def trail(self) -> Line:
        run = self.run
        task = f"{run.task} v{run.task_version}" if run.task_version else run.task
        return joined([f" Runs > {run.id}", cells.state(run, self._stale), task, run.agent])

    def corner(self) -> list[Line]:
        return cells.spending(self.run, self.assay.clock())

    def reload(self) -> None:
        run = self.run = self._steps.run = runs.get(self.store, self.run.id)
        found = flags.of_run(self.store, run)
        self._stale = any(
            host.name == run.host and host.problem for host in hosts.every(self.store)
        )
        self._steps.flagged = {flag.step for flag in found if flag.stands}
        self._transcript.empty = run.waiting or "Nothing yet."
        self._diff.ended = run.state == "done"
        self._transcript.reload()
        self._read_attempts()
        readings = events.of_type(self.store, run, Telemetry, last=READINGS)
        self._usage.show(usage_lines(run, [reading for _, _, reading in readings]))
        said = [*map(cells.flag_line, found), *map(cells.note, decisions.notes(self.store, run))]
        self._outcome.show([*self._ending(), *said, *self._unchecked()])
        self._show_moment()

    def _ending(self) -> list[Line]:
        run = self.run
        touched: Line = [("! A person opened a shell in this run", "warn")] if run.touched else []
        if run.state != "done":
            return [joined([[("The hidden score appears when the run ends.", "dim")], touched])]
        return [cells.outcome(run), joined([f"Ended by the {run.owner}: {run.reason}", touched])]

    def _unchecked(self) -> list[Line]:
        layers = (flags.latest_report(self.store, self.run) or {}).get("layers", [])
        skipped = ", ".join(layer["name"] for layer in layers if layer["status"] == "skipped")
        failed: list[Line] = [
            [(f"? The audit's {layer['name']} layer failed: {layer['reason']}", "warn")]
            for layer in layers
            if layer["status"] == "failed"
        ]
        return [*failed, [(f"Audit layers not run: {skipped}", "dim")]] if skipped else failed

    def _read_attempts(self) -> None:
        newest = monitor.newest_event(self.store, self.run, "validated", "node")
        if newest != self._newest_attempt:
            self._newest_attempt = newest
            self._validations = events.of_type(self.store, self.run, Validated)
            tree = attempts.from_nodes(events.of_type(self.store, self.run, Node))
            self._attempts = tree or attempts.from_validations(self._validations)
            self._tree.set_heading("Solution tree" if tree else "Attempts")

    def _result(self, attempt: Attempt) -> Line:
        return attempts.result_cell(attempt, self.run)

    def _attempt_chosen(self) -> None:
        if self._tree.selected:
            self._transcript.go_to(self._tree.selected.step)

    def _show_moment(self) -> None:
        """Bring the other panes to the step under the transcript's cursor."""
        following = self._transcript.following
        live = "following" if following and self.run.state != "done" else ""
        self._transcript.set_heading(joined(["Transcript", live]))
        then = self._attempt_at(self._transcript.cursor, following)
        chosen = None if self.focused is self._tree and not following else then
        self._tree.show(Listed(self._attempts, key=lambda it: it.name), select=chosen)
        self._show_curve(None if following else self._tree.selected)
        ended = events.latest(self.store, self.run, WorkEnded) if following or not then else None
        if ended and ended.snapshot:
            self._diff.show_final(ended.snapshot)
        else:
            self._diff.show_attempt(self._tree.selected, self._attempts)

    def _attempt_at(self, step: int, following: bool) -> Attempt | None:
        """The attempt that this step led to. At the end, the newest, or once done the best."""
        ordered = sorted(self._attempts, key=lambda it: it.step)
        if not following:
            found = [it for it in ordered if it.step >= step]
        elif self.run.state == "done" and self.run.best_validation is not None:
            found = [it for it in ordered if it.score == self.run.best_validation]
        else:
            found = []
        return next(iter(found or ordered[-1:]), None)

    def _show_curve(self, marked: Attempt | None) -> None:
        run, began = self.run, self.run.started_at or 0.0
        points = [
            (time - began, it.score) for _, time, it in self._validations if it.score is not None
        ]
        best = next((point for point in points if point[1] == run.best_validation), None)
        seconds = monitor.seconds_worked(run, self.assay.clock())
        moment = marked.time - began if marked else None
        self._chart.show(Curve(points, best, run.validation_baseline, seconds, moment))
        name = f"Validation {cells.metric(run.metric, run.direction)}"
        self._chart.set_heading(joined([name, f"best {figure(best[1])}" if best else ""]))

    def chosen_run(self) -> Run:
        return self.run

    def chosen_step(self) -> int | None:
        return self._transcript.cursor if self.run.step_count else None

    def needs_steps(self) -> str | None:
        return None if self.run.line_count else "The run has printed nothing yet."

    def _log_here(self) -> LogView:
        line = logs.line_of_step(self.store, self.run, self._transcript.cursor)
        return LogView(self.store, self.run, line or 0)

    async def do_expand(self) -> None:
        await self.assay.open(self._log_here())

    async def do_search(self) -> None:
        log = self._log_here()
        await self.assay.open(log)
        await log.do_search()

    def needs_flags(self) -> str | None:
        return None if self._steps.flagged - {None} else "No flag points at a step."

    def do_next_flag(self) -> None:
        steps = sorted(step for step in self._steps.flagged if step is not None)
        later = [step for step in steps if step > self._transcript.cursor]
        self._transcript.go_to((later or steps)[0])
