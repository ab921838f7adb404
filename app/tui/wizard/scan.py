from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from app.tui.frame.dialogs import Field
from app.tui.widgets.line import Line, Span
from app.tui.widgets.table import Column
from app.tui.wizard.page import Page, Values, Work
from curation.scan.findings import Finding
from curation.steps import data
from tasks.errors import BadInput


@dataclass(frozen=True)
class Item:
    state: Span
    where: str
    why: str
    finding: Finding | None = None


class ScanPage(Page[Item]):
    SCOPES = ("scan_step",)
    STEP, TITLE, QUESTION = "scan", "Leak scan", "Can the agent reach the hidden labels?"
    EMPTY = "No findings. Press s to scan."
    COLUMNS = (
        Column[Item]("STATE", lambda item: [item.state]),
        Column[Item]("WHERE", lambda item: item.where),
        Column[Item]("WHY", lambda item: item.why, stretch=True, drop=1, least=12),
    )

    def load(self) -> Sequence[Item]:
        report = data.last_scan(self.draft)
        return [
            *(Item(("✗ leak", "bad"), it.where, it.why, it) for it in report.leaks),
            *(Item(("! warning", "warn"), it.where, it.why, it) for it in report.warnings),
            *(Item(("✓ accepted", "good"), it.where, it.reason) for it in report.accepted),
            *(Item(("? not inspected", "dim"), it.where, it.why) for it in report.uninspected),
        ]

    def describe(self, row: Item | None) -> Iterable[Line]:
        if row is not None:
            yield [(f"{row.where}: ", "bold"), row.why]
            if row.finding and row.finding.fix:
                yield f"Fix: {row.finding.fix.summary}"

    def do_scan(self) -> None:
        self.view.work("Scan", lambda _, log: data.scan_draft(self.draft, log))

    @property
    def _finding(self) -> Finding:
        assert self.chosen is not None and self.chosen.finding is not None
        return self.chosen.finding

    def needs_finding(self) -> str | None:
        is_open = self.chosen is not None and self.chosen.finding is not None
        return self.needs_rest() or (None if is_open else "Choose a leak or a warning.")

    def needs_fix(self) -> str | None:
        by_hand = "This has no ready fix. Mend the files yourself, or press w to accept it."
        return self.needs_finding() or (None if self._finding.fix else by_hand)

    def do_fix(self) -> None:
        finding = self._finding
        self.view.work("Fix", lambda _, log: data.fix(self.draft, finding, log))

    def do_fix_all(self) -> None:
        self.view.work("Fix", lambda _, log: data.scan_draft(self.draft, log, fix_all=True))

    async def do_accept_finding(self) -> None:
        finding = self._finding

        def plan(values: Values) -> Work:
            if not values["reason"]:
                raise BadInput("Give a reason. It goes on the task's card.")
            return lambda _, log: data.accept_finding(self.draft, finding, values["reason"], log)

        await self.ask(
            "Accept", [Field("reason", "Reason")], plan, f"{finding.where}: {finding.why}"
        )
