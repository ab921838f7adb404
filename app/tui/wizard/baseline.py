import os
import shlex
import subprocess
from collections.abc import Iterable, Sequence

from textual.app import SuspendNotSupported

from app.text import figure
from app.tui.frame.dialogs import Field
from app.tui.frame.jobs import Progress
from app.tui.widgets.line import Line
from app.tui.widgets.table import Column
from app.tui.wizard.assist import AssistedPage
from app.tui.wizard.page import Values, Work, warnings, whole
from curation import adapter
from curation.steps import baseline
from curation.verify import SEEDS
from runner.store import Store, hosts

Figure = tuple[str, float, str]


class BaselinePage(AssistedPage[Figure]):
    SCOPES = ("baseline_step",)
    STEP, TITLE, QUESTION = "baseline", "Baseline", "Does the code reproduce the figure?"
    EMPTY = "Confirm a claim first."
    COLUMNS = (
        Column[Figure]("", lambda row: row[0]),
        Column[Figure]("SCORE", lambda row: figure(row[1]), right=True),
        Column[Figure]("FROM THE PUBLISHED", lambda row: row[2]),
    )

    def load(self) -> Sequence[Figure]:
        metric, details = self.draft.config().get("metric"), self.draft.step("baseline").details
        if metric is None:
            return []
        published, allowed = metric["published"], metric.get("tolerance", 0.05)
        scores = {"trial, on validation": details.get("validation")}
        scores |= {f"seed {seed}": score for seed, score in enumerate(details.get("scores", []))}
        scores["reproduced"] = details.get("baseline")
        return [("published", published, f"±{allowed:.1%} is allowed")] + [
            (name, score, f"{(score - published) / (abs(published) or 1):+.1%}")
            for name, score in scores.items()
            if score is not None
        ]

    def describe(self, row: Figure | None) -> Iterable[Line]:
        if accepted := self.details.get("accepted"):
            yield f"Accepted: {accepted}"
        yield from warnings(self.details.get("warnings", []))
        if baseline.lacks_adapter(self.draft):
            yield "Press e to fill in a template for train and predict, or c to give commands."
        else:
            for name, command in self.draft.config()["commands"].items():
                yield [(f"{name}: ", "dim"), command]

    def do_edit_adapter(self) -> None:
        file = self.draft.repo / adapter.FILE
        if not file.exists():
            baseline.write_adapter(self.draft)
        editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi")
        try:
            with self.view.app.suspend():
                opened = subprocess.run(["env", *editor, file], cwd=file.parent).returncode == 0
        except SuspendNotSupported:
            opened = False
        self.view.load()
        self.view.assay.say("Press t to try it." if opened else f"Fill in {file}, then press t.")

    async def do_set_commands(self) -> None:
        def plan(values: Values) -> Work:
            baseline.set_resources(self.draft, whole(values, "gpus"), whole(values, "cores"))
            return lambda *_: baseline.set_commands(self.draft, values["train"], values["predict"])

        config = self.draft.config()
        resources = config.get("resources", {})
        fields = [
            Field("train", "Train", config["commands"]["train"]),
            Field("predict", "Predict", config["commands"]["predict"]),
            Field("gpus", "GPUs", str(resources.get("gpus", "")), "None"),
            Field("cores", "Cores", str(resources.get("cores", "")), "All; 1 suits small models"),
        ]
        await self.ask("Set the commands", fields, plan, "Both run in the repository.")

    def do_try_baseline(self) -> None:
        def work(_: Store, log: Progress) -> str:
            score = baseline.try_on_validation(self.draft, log)
            return f"It scores {figure(score)} on validation. Press enter to reproduce it."

        self.view.work("Try on validation", work)

    async def do_reproduce(self) -> None:
        def plan(values: Values) -> Work:
            seeds, host = whole(values, "seeds") or SEEDS, values["host"]
            return lambda store, log: baseline.measure(
                store, self.draft, log, seeds=seeds, host=host
            )

        names = [host.name for host in hosts.every(self.view.store)]
        fields = [
            Field("seeds", "Seeds", str(SEEDS)),
            Field("host", "Host", hosts.LOCAL, choices=names),
        ]
        await self.ask("Reproduce the baseline", fields, plan)

    def needs_mismatch(self) -> str | None:
        missed = self.view.record.steps["baseline"].status == "failed" and self.details["scores"]
        return self.needs_rest() or (None if missed else "No measured baseline misses its figure.")

    async def do_accept_baseline(self) -> None:
        def plan(values: Values) -> Work:
            return lambda store, _: baseline.accept(store, self.draft, values["reason"])

        intro = "Gains are measured from the reproduced figure, and results give your reason."
        await self.ask("Accept the reproduced figure", [Field("reason", "Reason")], plan, intro)
