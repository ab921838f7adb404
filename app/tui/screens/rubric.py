"""A run's graded rubric, in which a reviewer can overrule a leaf."""

from collections.abc import Iterable
from dataclasses import dataclass

from textual.widget import Widget

from app.tui.frame.dialogs import Field, SlowForm
from app.tui.frame.lists import ListView, matches
from app.tui.frame.loading import Loader
from app.tui.screens import cells
from app.tui.widgets.line import Line, Span, joined, paragraphs, text_of
from app.tui.widgets.meters import meter
from app.tui.widgets.pane import Text
from app.tui.widgets.table import Column, Listed, Table
from audit.rubrics.totals import Total, total
from audit.rubrics.tree import Node
from runner.control import grading
from runner.store import Store, runs
from runner.store.run import Run

_GRADES: dict[bool | None, Span] = {
    True: ("✓ pass", "good"),
    False: ("✗ fail", "bad"),
    None: ("? unknown", "warn"),
}


@dataclass(frozen=True)
class Branch:
    node: Node
    above: tuple[str, ...]
    """The ids of its ancestors."""
    total: Total


class RubricView(ListView):
    SCOPES = ("rubric", "panes", *ListView.SCOPES)
    EMPTY = "Reading the tree."
    ABOUT = (
        "A parent's score is the weighted mean of its children. A leaf that the judge failed on "
        "is unknown, not zero, so the scores above it are ranges. An overruling is kept with a "
        "name and a time, beside the judge's own grade."
    )

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run, self._home = run, self.store.home
        self._edits = 0
        self._branches: list[Branch] = []
        self._folded: set[str] = set()
        self._loader = Loader(self, "Reading the graded tree", self._read)
        self._detail = Text("leaf")
        columns: list[Column[Branch]] = [
            Column("GRADE", _grade),
            Column("WEIGHT", lambda it: f"{it.node.weight:g}", right=True, drop=1),
            Column("REQUIREMENT", self._requirement, stretch=True),
        ]
        self.table: Table[Branch] = Table(columns, moved=self.describe)

    def panes(self) -> Iterable[Widget]:
        return [self.table, self._detail]

    def trail(self) -> Line:
        return joined([f" Runs > {self._run.id} > Rubric", self._run.task])

    def corner(self) -> list[Line]:
        return [cells.outcome(self._run)]

    def _read(self, run_id: str) -> list[Branch]:
        with Store(self._home) as store:
            root = grading.graded_tree(store, run_id)
        return [Branch(it, tuple(n.id for n in above), total(it)) for above, it in root.walk()]

    def reload(self) -> None:
        self._run = runs.get(self.store, self._run.id)
        version = (self._run.score, self._run.ungraded, self._edits)
        self._branches = self._loader.get(self._run.id, version) or []
        source = Listed([it for it in self._branches if self._shows(it)], lambda it: it.node.id)
        leaves = sum(not it.node.sub_tasks for it in self._branches)
        self.show_rows(source, "Leaves", count=leaves)

    def _shows(self, branch: Branch) -> bool:
        if not self.words:
            return self._folded.isdisjoint(branch.above)
        node = branch.node
        return matches(self.words, node.requirements, node.task_category, text_of(_grade(branch)))

    def _requirement(self, branch: Branch) -> Line:
        mark = "▸ " if branch.node.id in self._folded else "▾ " if branch.node.sub_tasks else "  "
        return ["  " * len(branch.above), (mark, "dim"), branch.node.requirements]

    def describe(self) -> None:
        if (branch := self.table.selected) is None:
            self._detail.show([])
            return
        node, found = branch.node, branch.total
        counted = f"{found.passed:,} of {found.leaves:,} leaves pass; {found.unknown:,} unknown."
        said = counted if node.sub_tasks else node.explanation or ""
        self._detail.set_heading(joined([node.task_category or "", node.id]))
        self._detail.show([*paragraphs(node.requirements, "bold"), *paragraphs(said)], centre=0)

    def needs_branch(self) -> str | None:
        it = self.table.selected
        return None if it and it.node.sub_tasks else "Only a parent folds."

    def do_fold(self) -> None:
        self._folded ^= {self.table.chosen.node.id}
        self.reload()

    def needs_doubt(self) -> str | None:
        return None if any(map(_in_doubt, self._branches)) else "Every leaf passes."

    def do_next_doubt(self) -> None:
        ids = [it.node.id for it in self._branches]
        here = ids.index(self.table.selected.node.id) + 1 if self.table.selected else 0
        found = next(filter(_in_doubt, self._branches[here:] + self._branches[:here]))
        self._folded -= set(found.above)
        self.words, self.table.selected = "", found
        self.reload()

    def needs_leaf(self) -> str | None:
        it = self.table.selected
        return None if it and not it.node.sub_tasks else "Choose a leaf. Parents follow from them."

    async def do_overrule(self) -> None:
        run, leaf = self._run, self.table.chosen.node

        def overrule(store: Store, values: dict[str, str]) -> Run:
            passed = values["grade"] == "pass"
            return grading.overrule(store, run.id, leaf.id, passed, values["note"])

        fields = [
            Field("note", "Why", hint="What the judge got wrong"),
            Field("grade", "Grade", "fail" if leaf.passed else "pass", choices=["pass", "fail"]),
        ]
        await self.assay.open(SlowForm(f"Overrule {leaf.id}", fields, overrule, self._changed))

    def needs_unknown(self) -> str | None:
        return None if self._run.ungraded else "No leaf is unknown."

    def do_retry(self) -> None:
        run_id = self._run.id
        self.in_background("Judging", lambda store, _: grading.retry(store, run_id), self._changed)

    def _changed(self, run: Run) -> None:
        self._edits += 1
        self.assay.say(text_of(joined([run.id, cells.outcome(run)])))


def _grade(branch: Branch) -> Line:
    found = branch.total
    if not branch.node.sub_tasks:
        return [_GRADES[branch.node.passed]]
    share = f"{found.low:.0%}" + (f"-{found.high:.0%}" if found.score is None else "")
    return [*meter(found.low, warn_from=2), f" {share}"]


def _in_doubt(branch: Branch) -> bool:
    return not branch.node.sub_tasks and not branch.node.passed
