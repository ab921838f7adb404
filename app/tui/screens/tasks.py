"""Tasks: what is stored, and the built-in tasks that could be."""

from collections.abc import Iterable

from textual.widget import Widget

from app.text import figure
from app.tui.frame.lists import ListView, matches
from app.tui.screens import cells
from app.tui.widgets.pane import Text
from app.tui.widgets.table import Column, Listed, Table
from runner.store import tasks
from runner.store.tasks import TaskRecord


class TasksView(ListView):
    SCOPES = ("tasks", *ListView.SCOPES)
    TAB = "tasks"
    EMPTY = "No tasks yet. Press n to import a paper."

    def __init__(self) -> None:
        super().__init__()
        self._detail = Text("task-facts")
        columns: list[Column[TaskRecord]] = [
            Column("TASK", lambda task: task.name),
            Column("DOMAIN", lambda task: task.domain, drop=3),
            Column("STATE", lambda task: task.state),
            Column("METRIC", lambda task: cells.metric(task.metric, task.direction), drop=1),
            Column("PAPER", lambda task: figure(task.published), right=True),
        ]
        self.table: Table[TaskRecord] = Table(columns, moved=self.describe)

    def panes(self) -> Iterable[Widget]:
        return [self.table, self._detail]

    def reload(self) -> None:
        found = [t for t in tasks.current(self.store) if matches(self.words, t.name, t.domain)]
        self.show_rows(Listed(found, key=lambda task: task.name), "Tasks")
