"""Boxes that open over a view: a notice, a question and a form."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget

from app.cli.failures import describe
from app.tui.frame.bars import Bar, Status, TextField, key_hints
from app.tui.frame.jobs import Job
from app.tui.frame.keys import offers
from app.tui.frame.view import Surface
from app.tui.widgets.line import Line, joined, paragraphs, text_of, width_of
from app.tui.widgets.pane import Canvas, Text
from runner.store import Store
from tasks.errors import AssayError


class Dialog(Surface):
    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading

    def contents(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        hints = Bar(lambda width: key_hints(offers(self.owners()), width, helped=False), id="hints")
        box = Vertical(*self.contents(), hints, id="box")
        box.border_title = Content(text_of(self._heading))
        yield box

    def on_mount(self) -> None:
        self.set_focus(next((part for part in self.query(Widget) if part.can_focus), None))

    async def do_close(self) -> None:
        await self.assay.close()


class Notice(Dialog):
    SCOPES = ("notice",)

    def __init__(self, heading: str, lines: Sequence[Line]) -> None:
        super().__init__(heading)
        self._lines = lines

    def contents(self) -> Iterable[Widget]:
        text = Text()
        text.styles.max_height = max(2, self.app.size.height - 6)
        text.show(self._lines)
        yield text


class Confirm(Notice):
    """Asks before something that cannot be undone. The heading names the target."""

    SCOPES = ("confirm",)

    def __init__(self, question: str, consequence: str, agreed: Callable[[], object]) -> None:
        super().__init__(question, paragraphs(consequence))
        self._agreed = agreed

    async def do_agree(self) -> None:
        await self.do_close()
        await _finish(self._agreed())


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    label: str
    value: str = ""
    hint: str = ""
    choices: Sequence[str] = ()
    """With choices, the field holds one of them, and is not typed."""


class Choice(Canvas, can_focus=True):
    SCOPES = ("choice",)

    def __init__(self, choices: Sequence[str], value: str) -> None:
        super().__init__()
        self._choices = list(choices)
        self.value = value if value in choices else choices[0]

    def do_next_choice(self, step: int = 1) -> None:
        self.value = self._choices[(self._choices.index(self.value) + step) % len(self._choices)]
        self.redraw()

    def do_previous_choice(self) -> None:
        self.do_next_choice(-1)

    def draw(self, width: int, height: int) -> Sequence[Line]:
        """Where they do not all fit, the row starts just before the chosen one."""
        shown: list[Line] = [
            [(f"‹{c}›", "key") if c == self.value else (c, "dim")] for c in self._choices
        ]
        here = self._choices.index(self.value)
        first = 0
        while first < here and width_of(joined(shown[first : here + 2], "  ")) > width - 3:
            first += 1
        return [joined([[("…", "dim")] if first else "", *shown[first:]], "  ")]


class Form(Dialog):
    """`submitted` gets the values by name. If it raises, the form stays open and says why."""

    SCOPES = ("form",)

    def __init__(
        self,
        heading: str,
        fields: Sequence[Field],
        submitted: Callable[[dict[str, str]], object],
        intro: str = "",
    ) -> None:
        super().__init__(heading)
        self._submitted = submitted
        self._intro = intro
        self._problem = Status(id="problem")
        self._entries = {field: _entry(field) for field in fields}

    def contents(self) -> Iterable[Widget]:
        intro = Status(id="intro")
        intro.say(paragraphs(self._intro))
        yield intro
        for field, entry in self._entries.items():
            label = Bar(partial(self._label, field))
            label.styles.width = max(len(other.label) for other in self._entries) + 4
            yield Horizontal(label, entry, classes="field")
        yield self._problem

    def _label(self, field: Field, _: int) -> Line:
        here = self.focused is self._entries[field]
        return [(f"> {field.label}", "key")] if here else f"  {field.label}"

    def do_next_field(self) -> None:
        self.focus_next()

    def do_previous_field(self) -> None:
        self.focus_previous()

    async def do_submit(self) -> None:
        try:
            outcome = self._submitted(self._values())
        except (AssayError, OSError) as error:
            self._refuse(error)
            return
        await self.do_close()
        await _finish(outcome)

    def _values(self) -> dict[str, str]:
        return {field.name: entry.value.strip() for field, entry in self._entries.items()}

    def _refuse(self, error: Exception) -> None:
        self._problem.say(paragraphs(f"✗ {describe(error)}", "bad"))


class SlowForm(Form):
    """A form whose values go to `work(store, values)` in a thread, and its result to `done`."""

    def __init__(
        self,
        heading: str,
        fields: Sequence[Field],
        work: Callable[[Store, dict[str, str]], Any],
        done: Callable[[Any], object],
    ) -> None:
        super().__init__(heading, fields, lambda _: None)
        self._work, self._done = work, done
        self._job: Job | None = None

    async def do_submit(self) -> None:
        values = self._values()

        def attempt(store: Store, _: object) -> object:
            try:
                return self._work(store, values)
            except Exception as error:
                return error

        if self._job not in self.assay.jobs:
            self._problem.say([[("◐ Working. It goes on if you close this.", "live")]])
            self._job = self.in_background(self._heading, attempt, self._ended)

    async def _ended(self, outcome: object) -> None:
        still_open = self.assay.screen is self
        if isinstance(outcome, Exception):
            if not still_open:
                raise outcome
            self._refuse(outcome)
            return
        if still_open:
            await self.do_close()
        await _finish(self._done(outcome))


def _entry(field: Field) -> Choice | TextField:
    if field.choices:
        return Choice(field.choices, field.value)
    return TextField(text_of(field.value), field.hint)


async def _finish(outcome: object) -> None:
    """A callback may be a coroutine function, to open another screen once the dialog is gone."""
    if inspect.isawaitable(outcome):
        await outcome
