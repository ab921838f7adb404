"""What the wizard shows and does at one step."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from textual.dom import DOMNode

from app.tui.frame.dialogs import Field, Form
from app.tui.frame.jobs import Progress
from app.tui.widgets.line import Line
from app.tui.widgets.table import Column
from curation.draft import Draft, Step
from runner.store import Store
from tasks.errors import BadInput

if TYPE_CHECKING:
    from app.tui.wizard.view import WizardView

Row = TypeVar("Row")
Values = dict[str, str]
Work = Callable[[Store, Progress], object]


class Page(DOMNode, Generic[Row]):
    """A list of rows to act on, and a method `do_ID` for each action of its scope."""

    SCOPES: ClassVar[tuple[str, ...]] = ()
    STEP: ClassVar[Step]
    TITLE: ClassVar[str]
    QUESTION: ClassVar[str]
    EMPTY: ClassVar[str]
    COLUMNS: ClassVar[Sequence[Column[Any]]]

    def __init__(self, view: WizardView) -> None:
        super().__init__()
        self.view = view
        self.typed: Values = {}
        """What the last form held, so that nothing is typed twice after a failure."""

    def load(self) -> Sequence[Row]:
        """Runs in a thread, whenever the step is entered or has done something."""
        raise NotImplementedError

    def describe(self, row: Row | None) -> Iterable[Line]:
        raise NotImplementedError

    @property
    def draft(self) -> Draft:
        assert self.view.draft is not None
        return self.view.draft

    @property
    def details(self) -> dict[str, Any]:
        return self.view.record.steps[self.STEP].details

    @property
    def chosen(self) -> Row | None:
        row: Row | None = self.view.table.selected
        return row

    def needs_rest(self) -> str | None:
        return "Wait for the work in progress, or press ctrl+x." if self.view.busy else None

    def needs_row(self) -> str | None:
        return self.needs_rest() or (None if self.chosen is not None else "Nothing is chosen.")

    async def ask(
        self, heading: str, fields: Sequence[Field], plan: Callable[[Values], Work], intro: str = ""
    ) -> None:
        """`plan` checks the form's values, and returns the work to do with them."""

        def submitted(values: Values) -> None:
            self.typed = values
            self.view.work(heading, plan(values))

        await self.view.assay.open(Form(heading, fields, submitted, intro))


def number(values: Values, name: str) -> float | None:
    try:
        return float(values[name]) if values[name] else None
    except ValueError:
        raise BadInput(f"The {name} is {values[name]!r}. Type a number.") from None


def whole(values: Values, name: str) -> int | None:
    if values[name] and not re.fullmatch(r"[0-9]{1,3}", values[name]):
        raise BadInput(f"The {name} are {values[name]!r}. Type a whole number below 1000.")
    return int(values[name]) if values[name] else None


def warnings(notes: Iterable[str]) -> list[Line]:
    return [[(f"! {note}", "warn")] for note in notes]
