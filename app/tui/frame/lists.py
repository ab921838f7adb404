"""The base of views whose main pane is a table that can be filtered."""

from typing import Any, ClassVar

from app.tui.frame.view import View
from app.tui.widgets.line import Line, joined
from app.tui.widgets.table import Listed, Source, Table


def matches(words: str, *fields: object) -> bool:
    text = " ".join(map(str, fields)).lower()
    return all(word in text for word in words.lower().split())


class ListView(View):
    SCOPES: ClassVar[tuple[str, ...]] = ("filter", "view")
    EMPTY = ""
    table: Table[Any]
    words = ""
    """The filter."""

    def show_rows(
        self, source: Source[Any] | None, name: str, *facts: Line, count: int | None = None
    ) -> None:
        """With `source` None, the rows are still being read."""
        no_match = f"Nothing matches '{self.words}'. Press esc to clear it."
        self.table.empty = no_match if self.words else self.EMPTY
        if source is None:
            self.table.empty, source = "Reading…", Listed([])
        self.table.show(source)
        filtered = f"filter: {self.words}" if self.words else ""
        count = self.table.total if count is None else count
        self.table.set_heading(joined([name, f"{count:,}", filtered, *facts]))
        self.describe()

    def describe(self) -> None:
        """Bring the other panes to the row under the cursor."""

    async def do_filter(self) -> None:
        await self.ask("filter", self.set_filter, self.words, changed=self.set_filter)

    def set_filter(self, words: str) -> None:
        if words.strip() != self.words:
            self.words = words.strip()
            self.reload()

    def needs_way_back(self) -> str | None:
        return None if self.words else super().needs_way_back()

    async def do_back(self) -> None:
        if self.words:
            self.set_filter("")
        else:
            await super().do_back()
