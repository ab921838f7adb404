"""The wizard's screen: the steps, one step's rows, and their details or a live log."""

import time
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from textual.containers import Horizontal, Vertical
from textual.dom import DOMNode
from textual.widget import Widget

from app.cli.failures import describe
from app.tui.frame.bars import Bar
from app.tui.frame.jobs import Progress
from app.tui.frame.lists import matches
from app.tui.frame.view import Prompt, View
from app.tui.widgets.line import Line, Span, joined, paragraphs, text_of
from app.tui.widgets.pane import Text
from app.tui.widgets.table import Listed, Table
from app.tui.wizard.baseline import BaselinePage
from app.tui.wizard.claim import ClaimPage
from app.tui.wizard.environment import EnvironmentPage
from app.tui.wizard.page import Page, Work
from app.tui.wizard.scan import ScanPage
from app.tui.wizard.seal import SealPage
from app.tui.wizard.source import SourcePage
from app.tui.wizard.split import SplitPage
from curation.draft import STEPS, Draft, Record, Status, StepRecord
from runner.store import Store
from tasks.errors import AssayError

PAGES: Sequence[type[Page[Any]]] = (
    SourcePage,
    ClaimPage,
    EnvironmentPage,
    SplitPage,
    ScanPage,
    BaselinePage,
    SealPage,
)
_MARKS: dict[Status, Span] = {
    "done": ("✓", "good"),
    "open": ("○", "dim"),
    "failed": ("✗", "bad"),
    "stale": ("!", "warn"),
}
_LOG_LINES = 300


class WizardView(View):
    SCOPES = ("wizard", "panes", "view")
    ABOUT = (
        "Seven steps make a task that can be trusted. Each is saved as you go, and can be done "
        "again. A step marked ! is stale: something that it rests on has changed."
    )

    def __init__(self, draft: Draft | None) -> None:
        super().__init__()
        self.draft = draft
        self.record = Record(created=0, saved=0, steps={step: StepRecord() for step in STEPS})
        self.table: Table[Any] = Table([], "items", moved=self._describe)
        self.words = ""
        self._pages: list[Page[Any]] = [page(self) for page in PAGES]
        self._place = STEPS.index(draft.next_step() or "seal") if draft else 0
        self._rows: Sequence[Any] = []
        self._steps, self._detail = Text("steps", "Steps", wrapped=False), Text("details")
        self._steps.can_focus = False
        self._log: deque[str] = deque(maxlen=_LOG_LINES)
        self._problem = ""
        self._loads = 0

    @property
    def page(self) -> Page[Any]:
        return self._pages[self._place]

    def panes(self) -> Iterable[Widget]:
        yield Bar(self._strip, id="strip")
        yield Horizontal(self._steps, Vertical(self.table, self._detail))

    def owners(self) -> list[DOMNode]:
        return super().owners() + ([] if isinstance(self.focused, Prompt) else [self.page])

    def trail(self) -> Line:
        name = self.draft.name if self.draft else "new task"
        return joined([" Tasks", name, self.page.TITLE], " > ")

    def corner(self) -> list[Line]:
        saved = time.strftime("%H:%M", time.localtime(self.record.saved))
        return [[(f"draft saved {saved}", "dim")]] if self.draft else []

    def on_mount(self) -> None:
        self._enter(self._place)
        self.set_interval(0.2, self._follow)

    def do_next_step(self) -> None:
        self._enter(self._place + 1)

    def do_previous_step(self) -> None:
        self._enter(self._place - 1)

    def needs_later_step(self) -> str | None:
        if self.draft is None:
            return "Give a source first."
        return "This is the last step." if self._place == len(STEPS) - 1 else None

    def needs_earlier_step(self) -> str | None:
        return "This is the first step." if self._place == 0 else None

    async def do_filter(self) -> None:
        await self.ask("filter", self._set_filter, self.words, changed=self._set_filter)

    def _set_filter(self, words: str) -> None:
        self.words = words.strip()
        self._show_rows()

    async def do_back(self) -> None:
        if self.words:
            self._set_filter("")
        else:
            await super().do_back()

    def _enter(self, place: int) -> None:
        self._place, self._rows, self.words, self._problem = place, [], "", ""
        self.table.columns = self.page.COLUMNS
        self.table.show(Listed([]), reset=True)
        self.load()

    def load(self) -> None:
        """Read the draft and the step's rows anew. Only the newest reading is shown."""
        self._loads += 1
        page, draft, turn = self.page, self.draft, self._loads

        def read(_: Progress) -> tuple[Record, Sequence[Any], str]:
            record = draft.refresh() if draft else self.record
            try:
                return record, page.load(), page.EMPTY
            except AssayError as error:
                return record, [], str(error)

        def show(result: tuple[Record, Sequence[Any], str]) -> None:
            if turn == self._loads and self.is_attached:
                self.record, self._rows, self.table.empty = result
                self._show_rows()

        self.table.empty = "Reading…"
        self._show_rows()
        self.assay.start_job("Reading", read, show)

    def _show_rows(self) -> None:
        def text(row: object) -> list[str]:
            return [text_of(column.cell(row)) for column in self.page.COLUMNS]

        rows = [row for row in self._rows if not self.words or matches(self.words, *text(row))]
        self.table.show(Listed(rows))
        place = f"{self._place + 1} of {len(STEPS)}"
        found = f"filter: {self.words}" if self.words else ""
        self.table.set_heading(joined([place, self.page.QUESTION, found]))
        self._steps.show([self._step_line(index) for index in range(len(STEPS))])
        self._describe()
        self.redraw_bars()

    def _step_line(self, index: int) -> Line:
        mark = _MARKS[self.record.steps[STEPS[index]].status]
        title = f" {index + 1} {PAGES[index].TITLE}"
        here = index == self._place
        return [("> " if here else "  ", "key"), mark, (title, "key" if here else "")]

    def _strip(self, _: int) -> Line:
        """The steps on one line, for a narrow screen."""
        steps: list[Line] = []
        for index, page in enumerate(PAGES):
            here = index == self._place
            title: Span = (f"[{page.TITLE}]", "key") if here else (f" {page.TITLE}", "")
            steps.append([_MARKS[self.record.steps[page.STEP].status], title])
        return joined(steps, " ")

    def _describe(self) -> None:
        if self.busy:
            return
        entry = self.record.steps[self.page.STEP]
        mark, tone = _MARKS[entry.status]
        lines = paragraphs(self._problem and f"✗ {self._problem}", "bad")
        if entry.summary:
            onward = " Press ] to go on." * (entry.status == "done" and self.page.STEP != "seal")
            lines.append([(f"{mark} {entry.summary}.", tone), (onward, "dim")])
        if entry.why and entry.why not in self._problem:
            lines.append([(entry.why, "warn")])
        self._detail.set_heading(self.page.TITLE)
        self._detail.show([*lines, *self.page.describe(self.table.selected)], centre=0)

    @property
    def _suffix(self) -> str:
        """Ends the title of this draft's job, by which a wizard that is opened again finds it."""
        return f" ({self.draft.name if self.draft else 'new task'})"

    @property
    def busy(self) -> bool:
        return any(job.title.endswith(self._suffix) for job in self.assay.jobs)

    def work(self, title: str, work: Work) -> None:
        """Do a step's slow work, with its output on screen. A text that it returns is shown."""
        self._log.clear()
        self._problem = ""

        def attempt(store: Store, progress: Progress) -> object:
            def log(line: str) -> None:
                progress("")
                self._log.extend(line.splitlines())

            try:
                return work(store, log)
            except Exception as error:
                return error

        self.in_background(title + self._suffix, attempt, self._worked)

    def _worked(self, outcome: object) -> None:
        if isinstance(outcome, Exception):
            if not self.is_attached:
                raise outcome
            self._problem = describe(outcome)
        elif isinstance(outcome, Draft):
            self.draft = outcome
        elif isinstance(outcome, str):
            self.assay.say(outcome, "good")
        if self.is_attached:
            self.load()

    def _follow(self) -> None:
        if self.busy:
            lines = list(self._log)
            self._detail.set_heading("Output")
            self._detail.show(lines, centre=len(lines))
        elif self._detail.border_title == "Output":
            self.load()  # the work was cancelled, or was started before this screen was opened
