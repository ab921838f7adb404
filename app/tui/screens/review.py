"""The reviewer's desk: the queue, and for each case the flag, the code and the step."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from textual.containers import Horizontal
from textual.widget import Widget

from app.tui.frame.dialogs import Field, Form
from app.tui.frame.lists import ListView
from app.tui.screens import cells
from app.tui.screens.evidence import Evidence
from app.tui.screens.flagging import flag_form
from app.tui.screens.transcript import Steps
from app.tui.widgets.line import Line, joined
from app.tui.widgets.log import Log
from app.tui.widgets.pane import Text
from app.tui.widgets.table import Column, Table
from runner.control import reviewing
from runner.control.reviewing import Case
from runner.store import Store, decisions, flags
from runner.store.decisions import Action
from runner.store.run import Run

NO_RUN = Run("", "")
SAMPLED = "This clean run was drawn at random, to measure what the audit misses."


@dataclass
class Queue:
    store: Store
    words: str

    def count(self) -> int:
        return decisions.queue_length(self.store, self.words)

    def page(self, offset: int, limit: int) -> Sequence[Case]:
        return reviewing.queue(self.store, self.words, offset, limit)

    def position(self, row: Case) -> int | None:
        waiting = decisions.queue(self.store, self.words, 0, -1)
        return waiting.index(_key(row)) if _key(row) in waiting else None


class ReviewView(ListView):
    SCOPES = ("review", "panes", *ListView.SCOPES)
    TAB = "review"
    EMPTY = "Nothing to review. Press 5 for results."
    ABOUT = (
        "A flag is only a suspicion until a person confirms it. One key decides and moves to the "
        "next case. Each decision and undo is kept with a name and a time, and results follow at "
        "once. A run whose flags are all dismissed is clean."
    )

    def __init__(self) -> None:
        super().__init__()
        self._blind = False
        self._record: dict[tuple[str, str], tuple[int, int]] = {}
        self._shown: tuple[str, int | None] | None = None
        columns: list[Column[Case]] = [
            Column("SEVERITY", _severity),
            Column("RUN", lambda case: case.run.id),
            Column("TASK", lambda case: case.run.task, drop=1, least=10),
            Column("FLAG", _name),
            Column("FOUND BY", lambda case: case.flag.layer if case.flag else "chance", drop=2),
            Column("PAST FLAGS CONFIRMED", self._track_record, drop=3),
        ]
        self.table: Table[Case] = Table(columns, "queue", moved=self.describe)
        self._evidence = Evidence(self, self.store.home).add_class("side")
        self._steps = Steps(self.store, NO_RUN)
        self._transcript = Log(self._steps, "transcript").add_class("side")
        self._transcript.empty = ""
        self._why = Text("why", "Why")

    def panes(self) -> Iterable[Widget]:
        both = Horizontal(self._evidence, self._transcript, classes="columns")
        return [self.table, both, self._why]

    def reload(self) -> None:
        self._record = decisions.track_record(self.store)
        blind = "blind" if self._blind else ""
        self.show_rows(Queue(self.store, self.words), "To review", "most at stake first", blind)

    def _track_record(self, case: Case) -> Line:
        record = self._record.get((case.flag.kind, case.flag.layer)) if case.flag else None
        return f"{record[0]:,} of {record[1]:,}" if record else cells.NOTHING

    def describe(self) -> None:
        case = self.table.selected
        self._evidence.show_case(case)
        self._why.show(self._explain(case) if case else [])
        if self._shown != (shown := _key(case) if case else None):
            self._shown = shown
            step = case.flag.step if case and case.flag else None
            self._steps.run, self._steps.flagged = case.run if case else NO_RUN, {step}
            self._transcript.show_from(step)
            self._why.do_first()
            self._transcript.set_heading(joined(["Transcript", f"step {step}" if step else ""]))

    def _explain(self, case: Case) -> list[Line]:
        run = case.run
        outcome = cells.outcome(run) if run.state == "done" else cells.state(run)
        facts = joined([run.agent, run.model or "", outcome])
        history = map(cells.note, decisions.notes(self.store, run))
        hidden: Line = [("Agent, model and score are hidden. Press b to show them.", "dim")]
        return [case.flag.why if case.flag else SAMPLED, hidden if self._blind else facts, *history]

    def needs_case(self) -> str | None:
        return None if self.table.selected else "No case is chosen."

    def needs_flag(self) -> str | None:
        unflagged = "This run has no flag. Press F to add one, or d if it is clean."
        return self.needs_case() or (None if self.table.chosen.flag else unflagged)

    def needs_sight(self) -> str | None:
        return (
            "The run's screen shows its score. Press b first." if self._blind else self.needs_case()
        )

    def do_confirm(self) -> None:
        self._decide("confirm", _target(self.table.chosen), f"Confirmed {_name(self.table.chosen)}")

    def do_dismiss(self) -> None:
        done = (
            f"Dismissed {_name(self.table.chosen)}" if self.table.chosen.flag else "Found nothing"
        )
        self._decide("dismiss", _target(self.table.chosen), done)

    def do_dismiss_run(self) -> None:
        self._decide("dismiss", self.table.chosen.run.id, "Dismissed every open flag")

    def do_skip(self) -> None:
        self._decide("skip", _target(self.table.chosen), f"Skipped {_name(self.table.chosen)}")

    def _decide(self, action: Action, target: str, done: str) -> None:
        run = reviewing.decide(self.store, target, action)
        # With no row to follow, the cursor stays on its line, where the next case now is.
        self.table.selected = None
        self.assay.reload()
        clean = ", which is clean" if action == "dismiss" and run.verdict == "clean" else ""
        self.assay.say(f"{done} on {run.id}{clean}. Press u to undo.")

    def do_undo(self) -> None:
        run, (decision, *_) = reviewing.undo(self.store)
        flag = None if decision.flag is None else flags.get(self.store, decision.flag)
        self.table.selected = Case(run, flag)
        self.assay.reload()
        self.assay.say(f"Took back your last {decision.action} on {run.id}.")

    async def do_note(self) -> None:
        case = self.table.chosen

        def keep(values: dict[str, str]) -> None:
            reviewing.decide(self.store, _target(case), "note", values["note"])

        await self.assay.open(Form(f"Note on {case.run.id}", [Field("note", "Note")], keep))

    async def do_add_flag(self) -> None:
        step = self._transcript.cursor if self.focused is self._transcript else None
        await self.assay.open(flag_form(self.assay, self.table.chosen.run, step))

    def do_blind(self) -> None:
        self._blind = not self._blind
        self.reload()

    async def do_open(self) -> None:
        from app.tui.screens.run import RunView

        step = self.table.chosen.flag.step if self.table.chosen.flag else None
        await self.assay.open(RunView(self.store, self.table.chosen.run, step))


def _key(case: Case) -> tuple[str, int | None]:
    return case.run.id, case.flag.id if case.flag else None


def _target(case: Case) -> str:
    return str(case.flag.id) if case.flag else case.run.id


def _severity(case: Case) -> Line:
    return [cells.severity(case.flag.severity) if case.flag else ("?   sample", "dim")]


def _name(case: Case) -> str:
    return cells.kind(case.flag.kind) if case.flag else "random check"
