"""The baseline step's helper: a model drafts a patch, and the maintainer approves it."""

from typing import TypeVar

from app.tui.frame.dialogs import Confirm, Field
from app.tui.frame.jobs import Progress
from app.tui.wizard.page import Page, Values, Work, number
from curation import assist
from runner.store import Store
from tasks.errors import BadInput
from tasks.units import parse_duration

Row = TypeVar("Row")


class AssistedPage(Page[Row]):
    async def do_draft_patch(self) -> None:
        def plan(values: Values) -> Work:
            seconds, cost = _seconds(values["time"]), number(values, "cost")
            if cost is not None and not 0 < cost < 2**62:
                raise BadInput(f"The cost is {cost:g}. Give an amount above zero, like 2.50.")

            def work(_: Store, log: Progress) -> str:
                model, agent = values["model"] or None, values["agent"]
                assist.propose(self.draft, log, model, agent, seconds, cost=cost)
                return "A patch is ready. Press p to read it."

            return work

        fields = [
            Field("model", "Model", self.typed.get("model", "")),
            Field("agent", "Agent", "modular", choices=["modular", "claude-code", "codex"]),
            Field("time", "Time", "30m"),
            Field("cost", "Cost, USD", hint="No limit"),
        ]
        intro = "It works on a copy, and sends the code and training data to your provider."
        await self.ask("Draft repairs with a model", fields, plan, intro)

    def needs_patch(self) -> str | None:
        absent = assist.pending(self.draft) is None
        return self.needs_rest() or ("Press a to have a model draft one." if absent else None)

    async def do_review_patch(self) -> None:
        def apply(_: Store, __: Progress) -> str:
            assist.approve(self.draft)
            return "Applied. Press t to try it."

        patch = assist.pending(self.draft) or ""
        question = f"Apply this patch to {self.draft.name}?"
        await self.view.assay.open(Confirm(question, patch, lambda: self.view.work("Apply", apply)))


def _seconds(text: str) -> float:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise BadInput(str(error)) from None
