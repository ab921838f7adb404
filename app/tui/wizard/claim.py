from collections.abc import Iterable, Sequence

from app.tui.frame.dialogs import Field
from app.tui.widgets.line import Line
from app.tui.widgets.table import Column
from app.tui.wizard.page import Page, Values, Work, number, warnings
from curation.paper.claims import Claim
from curation.steps import claim
from tasks.schema import Direction

_DIRECTIONS: dict[str, Direction | None] = {"by the metric": None, "max": "max", "min": "min"}


class ClaimPage(Page[Claim]):
    SCOPES = ("claim_step",)
    STEP, TITLE, QUESTION = "claim", "Claim", "Which published figure is the one to beat?"
    EMPTY = "No figure is offered. Press n to type it yourself."
    COLUMNS = (
        Column[Claim]("METHOD", lambda it: it.method, stretch=True),
        Column[Claim]("DATASET", lambda it: it.dataset[:22]),
        Column[Claim]("METRIC", lambda it: it.measure[:24]),
        Column[Claim]("VALUE", lambda it: it.shown),
        Column[Claim]("FROM", lambda it: it.where, drop=1),
    )
    _offers: Sequence[Claim] = ()

    def load(self) -> Sequence[Claim]:
        self._offers = claim.offers(self.draft)
        return self._offers

    def describe(self, row: Claim | None) -> Iterable[Line]:
        yield from warnings(self.details.get("notes", []))
        if row is not None:
            yield [(f"{row.where}: ", "dim"), row.line]
            yield [(row.table, "dim")]
            yield from claim.cross_check(row, list(self._offers))

    async def do_confirm_claim(self) -> None:
        await self._ask(self.chosen)

    async def do_type_claim(self) -> None:
        await self._ask(None)

    async def _ask(self, offer: Claim | None) -> None:
        tolerance = self.draft.config().get("metric", {}).get("tolerance", 0.05)
        fields = [
            Field(
                "metric", "Metric", offer.metric.rstrip("?") if offer else "", "Such as accuracy"
            ),
            Field("value", "Value", str(offer.value) if offer else "", "As it is published"),
            Field("direction", "Better", choices=list(_DIRECTIONS)),
            Field("dataset", "Data set", offer.dataset if offer else ""),
            Field("tolerance", "Tolerance", str(tolerance), "0.05 allows a baseline 5% off"),
        ]

        def plan(values: Values) -> Work:
            claim.confirm(
                self.draft,
                offer,
                metric=values["metric"],
                value=number(values, "value"),
                direction=_DIRECTIONS[values["direction"]],
                dataset=values["dataset"],
                tolerance=number(values, "tolerance"),
            )
            return lambda *_: None

        await self.ask("Confirm the claim", fields, plan, offer.line[:200] if offer else "")
