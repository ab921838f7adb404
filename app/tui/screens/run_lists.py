"""Lists of runs as sources for a table, however many runs the store holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.tui.frame.loading import Loader
from app.tui.frame.view import View
from app.tui.widgets.table import Source
from runner.store import Store, monitor, runs
from runner.store.run import Run

QUICK_RUNS = 5000
"""Up to this many runs, any filter and order is quick enough to be read between two keys."""
INDEXED_ORDERS = ("state", "newest")


class RunLists:
    def __init__(self, view: View) -> None:
        self._app, self._home = view.assay, view.store.home
        self._loader = Loader(view, "Sorting the runs", self._numbers)

    def source(self, where: runs.Filter, order: str) -> Source[Run] | None:
        """None while a slow list is being made."""
        store = self._app.store
        indexed = where == runs.Filter() and order in INDEXED_ORDERS
        if indexed or monitor.newest_number(store) <= QUICK_RUNS:
            return Queried(store, where, order)
        numbers = self._loader.get((where, order), monitor.version(store))
        return None if numbers is None else Numbered(store, numbers)

    def _numbers(self, asked: tuple[runs.Filter, str]) -> list[int]:
        with Store(self._home) as store:
            return monitor.numbers(store, *asked)


@dataclass
class Queried:
    store: Store
    where: runs.Filter
    order: str

    def count(self) -> int:
        return runs.count(self.store, self.where)

    def page(self, offset: int, limit: int) -> Sequence[Run]:
        return runs.page(self.store, self.where, self.order, offset, limit)

    def position(self, row: Run) -> int | None:
        return monitor.position(self.store, self.where, self.order, row)


@dataclass
class Numbered:
    """Which runs show, and their order, may be a moment old. Their facts are not."""

    store: Store
    numbers: list[int]

    def count(self) -> int:
        return len(self.numbers)

    def page(self, offset: int, limit: int) -> Sequence[Run]:
        return monitor.numbered(self.store, self.numbers[offset : offset + limit])

    def position(self, row: Run) -> int | None:
        return self.numbers.index(row.number) if row.number in self.numbers else None
