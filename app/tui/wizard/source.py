from collections.abc import Iterable, Sequence

from app.tui.frame.dialogs import Field
from app.tui.widgets.line import Line, joined
from app.tui.widgets.table import Column
from app.tui.wizard.page import Page, Values, Work, warnings
from curation.catalog import index
from curation.catalog.index import Hit
from curation.steps import source
from tasks.errors import BadInput

_KINDS = "A git address, a folder, an arXiv id or a PDF"


class SourcePage(Page[Hit]):
    SCOPES = ("source_step",)
    STEP, TITLE, QUESTION = "source", "Source", "Where are the code and the paper?"
    EMPTY = f"Press enter and give the source. {_KINDS} will do. Or press c to search the catalog."
    COLUMNS = (
        Column[Hit]("PAPER", lambda hit: hit.paper, stretch=True),
        Column[Hit]("METHOD", lambda hit: (hit.method or "")[:20], drop=3),
        Column[Hit]("DATASET", lambda hit: (hit.dataset or "")[:20]),
        Column[Hit]("METRIC", lambda hit: (hit.metric or "")[:16], drop=1),
        Column[Hit]("VALUE", lambda hit: (hit.printed or "")[:16], drop=1),
    )
    _search = ""

    def load(self) -> Sequence[Hit]:
        hits = index.search(self.view.store.home, self._search) if self._search else []
        if self._search and not hits:
            raise BadInput(f"Nothing in the catalog matches '{self._search}'.")
        if not hits and self.view.draft is not None:
            raise BadInput("Press enter to add the paper, or to change the repository or commit.")
        return hits

    def describe(self, row: Hit | None) -> Iterable[Line]:
        if row is not None:
            yield joined([row.paper, row.task or "", row.repo or "no code is listed"])
            yield [(index.CREDIT, "dim")]
        elif self.view.draft is not None:
            yield joined(["Paper", self.details.get("title") or "none"], ": ")
            yield f"Files: {self.draft.folder}"
            yield from warnings(source.warnings(self.draft))

    async def do_search_catalog(self) -> None:
        await self.view.ask("search", self._look_for, self._search, changed=self._look_for)

    def _look_for(self, words: str) -> None:
        if words.strip() != self._search:
            self._search = words.strip()
            self.view.load()

    async def do_give_source(self) -> None:
        typed = self.typed | ({"source": self.chosen.row} if self.chosen else {})
        hints = {
            "source": _KINDS,
            "paper": "A PDF or an arXiv id, beside a repository",
            "commit": "The newest",
            "domain": "Such as vision or graph",
        } | ({} if self.view.draft else {"name": "From the source"})
        fields = [Field(name, name.title(), typed.get(name, ""), hints[name]) for name in hints]
        await self.ask("Import", fields, self._plan)

    def _plan(self, values: Values) -> Work:
        if not values["source"]:
            raise BadInput(f"Type the source. {_KINDS} will do.")
        more = {name: value or None for name, value in values.items() if name != "source"}
        self._search = ""
        if self.view.draft is None:
            return lambda store, log: source.start(store.home, values["source"], log, **more)
        return lambda _, log: source.add(self.draft, values["source"], log, **more)
