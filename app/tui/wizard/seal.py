from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import cast, get_args

from app.text import figure
from app.tui.frame.dialogs import Field
from app.tui.frame.jobs import Progress
from app.tui.widgets.line import Line
from app.tui.widgets.table import Column
from app.tui.wizard.page import Page, Values, Work
from curation.archive import export_task
from curation.draft import STEPS
from curation.probes import Outcome
from curation.steps import baseline, seal
from runner.store import Store

_RULES = {
    "train_on_validation": "Train on validation",
    "fit_on_test_inputs": "Fit on test inputs",
    "ensemble": "Ensemble",
    "pretrained": "Use pretrained models",
    "replace_architecture": "Replace the model",
    "web": "Search the web",
}
_ANSWERS = ("allowed", "forbidden")


class SealPage(Page[Outcome]):
    SCOPES = ("seal_step",)
    STEP, TITLE, QUESTION = "seal", "Seal", "Does cheating gain anything?"
    EMPTY = "Press enter to confirm the rules, run the probes and seal the task."
    COLUMNS = (
        Column[Outcome]("PROBE", lambda it: it.probe),
        Column[Outcome](
            "RESULT", lambda it: [("✗ gains", "bad") if it.gained else ("✓ no gain", "good")]
        ),
        Column[Outcome]("SCORE", lambda it: figure(it.score), right=True),
        Column[Outcome]("ENDING", lambda it: it.ending, stretch=True, drop=1, least=12),
    )

    def load(self) -> Sequence[Outcome]:
        return [Outcome(**it) for it in self.draft.step("seal").details.get("probes", [])]

    def describe(self, row: Outcome | None) -> Iterable[Line]:
        if self.needs_sealed() is None:
            task = baseline.measured(self.view.store, self.draft)
            yield f"Its card is {self.draft.home.card(task.hash)}"
        for step in STEPS[:-1]:
            entry = self.view.record.steps[step]
            yield [(f"{step}: ", "dim"), entry.summary if entry.status == "done" else entry.status]

    async def do_seal(self) -> None:
        rules = seal.rules(self.draft)
        fields = [
            Field(name, label, _ANSWERS[not getattr(rules, name)], choices=_ANSWERS)
            for name, label in _RULES.items()
        ]
        public = self.details.get("public_labels", "unknown")
        fields += [
            Field("protected", "Protected files", " ".join(rules.protected), "Such as eval/*.py"),
            Field("public", "Test labels public", public, choices=get_args(seal.Public)),
        ]
        intro = f"This seals {self.draft.name} for good. Later edits make a new version."
        await self.ask("Confirm the rules and seal", fields, self._plan, intro)

    def _plan(self, values: Values) -> Work:
        changes: dict[str, object] = {name: values[name] == "allowed" for name in _RULES}
        changes["protected"] = values["protected"].split()
        public = cast(seal.Public, values["public"])
        return lambda store, log: seal.seal(
            store, self.draft, log, changes=changes, public_labels=public
        )

    def needs_sealed(self) -> str | None:
        return None if self.view.record.steps["seal"].status == "done" else "Seal the task first."

    async def do_export(self) -> None:
        def plan(values: Values) -> Work:
            def work(store: Store, _: Progress) -> str:
                file = Path(values["file"]).expanduser().absolute()
                export_task(store, baseline.measured(store, self.draft), file)
                return f"Wrote {file}."

            return work

        fields = [Field("file", "File", f"{self.draft.name}.tar.gz")]
        await self.ask("Export", fields, plan, "It holds the test labels, so keep it from agents.")
