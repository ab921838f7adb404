"""Tasks: what is stored, what is being drafted, and the built-in tasks that could be added."""

from collections.abc import Iterable
from pathlib import Path

from textual.widget import Widget

from app.text import figure
from app.tui.frame.dialogs import Confirm, Field, Form, Notice, SlowForm
from app.tui.frame.jobs import Job, Progress
from app.tui.frame.lists import ListView, matches
from app.tui.screens import cells
from app.tui.screens.task_cells import facts, reproduced, title
from app.tui.widgets.line import Line, paragraphs, text_of
from app.tui.widgets.pane import Text
from app.tui.widgets.table import Column, Listed, Table
from curation.shelf import Shelved, has_draft, instructions, shelf
from runner.store import Store
from runner.store.tasks import TaskRecord
from tasks.errors import BadInput


class TasksView(ListView):
    SCOPES = ("tasks", *ListView.SCOPES)
    TAB = "tasks"
    ABOUT = (
        "PAPER is the published figure. REPRODUCED is the task's own code, trained here with "
        "several seeds and scored on the hidden split. Only a verified task can start runs."
    )

    def __init__(self) -> None:
        super().__init__()
        self._verifying: dict[str, Job] = {}
        self._detail = Text("task-facts")
        self._detail.indent = 10
        columns: list[Column[Shelved]] = [
            Column("TASK", lambda it: it.task.name),
            Column("DOMAIN", lambda it: it.task.domain, drop=4),
            Column("STATE", self._state),
            Column("METRIC", lambda it: cells.metric(it.task.metric, it.task.direction), drop=1),
            Column("PAPER", lambda it: figure(it.task.published), right=True, drop=2),
            Column("REPRODUCED", lambda it: reproduced(it.task), right=True, drop=1),
            Column("RUNS", lambda it: f"{it.runs:,}" if it.runs else "-", right=True, drop=3),
        ]
        self.table: Table[Shelved] = Table(columns, moved=self.describe)

    def panes(self) -> Iterable[Widget]:
        return [self.table, self._detail]

    def reload(self) -> None:
        every = shelf(self.store)
        found = [
            it
            for it in every
            if matches(self.words, it.task.name, it.task.domain, text_of(self._state(it)))
        ]
        unused = all(it.origin == "built in" for it in every)
        hint = "none yet: v verifies a built-in one, n imports a paper" if unused else ""
        self.show_rows(Listed(found, key=lambda it: it.task.name), "Tasks", hint)

    def describe(self) -> None:
        entry = self.table.selected
        self._detail.set_heading(title(entry.task) if entry else "")
        self._detail.show(facts(entry) if entry else [])

    def _state(self, entry: Shelved) -> Line:
        task = entry.task
        if self._verifying.get(task.name) in self.assay.jobs:
            return [("◐ verifying", "live")]
        if entry.origin == "built in":
            return [("○ built in", "dim")]
        if entry.origin == "draft":
            return [(f"○ {entry.standing}", "warn")]
        if task.withdrawn:
            return [("✗ withdrawn", "bad")]
        if task.state == "verified":
            return [(f"✓ verified v{task.version}", "good")]
        return [("✗ failed baseline", "bad") if task.state == "failed" else ("○ not verified", "")]

    def needs_task(self) -> str | None:
        return None if self.table.selected else "No task is chosen."

    async def do_open(self) -> None:
        if self.table.chosen.origin == "draft":
            await self.do_edit()
            return
        text = paragraphs(instructions(self.store.home, self.table.chosen))
        heading = f"{title(self.table.chosen.task)}: what the agent is told"
        await self.assay.open(Notice(heading, text))

    async def do_new_task(self) -> None:
        await self._open_wizard(None)

    def needs_wizard(self) -> str | None:
        entry = self.table.selected
        if entry and not has_draft(self.store.home, entry.task.name):
            return f"{entry.task.name} was not made in the wizard. Edit its folder, and add it."
        return self.needs_task()

    async def do_edit(self) -> None:
        await self._open_wizard(self.table.chosen.task.name)

    async def _open_wizard(self, name: str | None) -> None:
        from app.tui.wizard.view import WizardView
        from curation.draft import Draft

        await self.assay.open(WizardView(Draft.open(self.store.home, name) if name else None))

    def needs_draft(self) -> str | None:
        entry = self.table.selected
        return None if entry and entry.origin == "draft" else "Only a draft can be discarded."

    async def do_discard(self) -> None:
        from curation.draft import Draft

        draft = Draft.open(self.store.home, self.table.chosen.task.name)

        def discard() -> None:
            self.assay.start_job(f"Discarding {draft.name}", lambda _: draft.discard())

        loss = "Its folder and all its steps are deleted. Stored versions of the task stay."
        await self.assay.open(Confirm(f"Discard the draft {draft.name}?", loss, discard))

    def needs_unverified(self) -> str | None:
        if self.table.selected is None:
            return self.needs_task()
        task = self.table.chosen.task
        if self.table.chosen.origin == "draft":
            return f"{task.name} is a draft. Press enter to finish it."
        if self._verifying.get(task.name) in self.assay.jobs:
            return f"{task.name} is being verified. Press 2 to watch its baseline runs."
        return f"{task.name} is sealed already." if task.state == "verified" else None

    def do_verify(self) -> None:
        name = self.table.chosen.task.name

        def work(store: Store, progress: Progress) -> TaskRecord:
            from curation.verify import verify

            return verify(store, name, progress=progress)

        self._verifying[name] = self.in_background(f"Verifying {name}", work, self._verified)
        self.reload()

    def _verified(self, task: TaskRecord) -> None:
        if task.state == "verified":
            self.assay.say(f"{task.name} is verified. Press r to start runs on it.", "good")
        else:
            self.assay.say(f"{task.name} is not verified. {task.reason}", "bad")

    def needs_verified(self) -> str | None:
        if self.table.selected is None:
            return self.needs_task()
        task = self.table.chosen.task
        if task.withdrawn:
            return f"{task.name} was withdrawn: {task.withdrawn}"
        key = "enter" if self.table.chosen.origin == "draft" else "v"
        unready = f"{task.name} is not verified. Press {key} first."
        return None if task.state == "verified" else unready

    async def do_start_runs(self) -> None:
        from app.tui.screens.starting import start_form

        await self.assay.open(start_form(self.assay, self.table.chosen.task.name))

    def needs_stored(self) -> str | None:
        entry = self.table.selected
        return None if entry and entry.origin == "store" else "Only a stored task has results."

    async def do_withdraw(self) -> None:
        from runner.control.withdrawing import restore, withdraw

        task = self.table.chosen.task
        act, verb = (restore, "Put back") if task.withdrawn else (withdraw, "Withdraw")
        await self.assay.open(
            Form(
                f"{verb} {task.name}",
                [Field("reason", "Reason")],
                lambda values: act(self.store, task.name, values["reason"]),
                "A withdrawn task counts for no agent. The reason is kept with the results.",
            )
        )

    async def do_add_task(self) -> None:
        fields = [Field("folder", "Folder", hint="The one that holds task.toml")]
        await self.assay.open(SlowForm("Add a task folder", fields, _add, self._added))

    def _added(self, task: TaskRecord) -> None:
        self.words = ""
        self.table.selected = Shelved("store", task)
        step = "" if task.state == "verified" else " Press v to verify it."
        self.assay.say(f"Added {title(task)}.{step}", "good")


def _add(store: Store, values: dict[str, str]) -> TaskRecord:
    from curation.register import add_folder

    if not values["folder"]:
        raise BadInput("Type the path of the task's folder.")
    return add_folder(store, Path(values["folder"]).expanduser())
