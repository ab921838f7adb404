"""How the curation commands find and print a draft."""

from typing import Any

import click

from app.cli.output import progress, show, table
from curation import overview
from curation.draft import Draft
from runner.control.views import task_json
from runner.home import Home

_MARKS = {"done": "✓", "open": "○", "failed": "✗", "stale": "!"}


def _open(_: click.Context, __: click.Parameter, name: str) -> Draft:
    return Draft.open(Home.find(), name)


draft_argument = click.argument("draft", metavar="NAME", callback=_open)


def log(line: str) -> None:
    """Steps send empty lines, which only give the app a chance to cancel."""
    if line:
        progress(line)


def draft_json(draft: Draft) -> dict[str, Any]:
    fields = overview.draft_fields(draft)
    return task_json(overview.as_record(draft)) | fields


def show_draft(draft: Draft, notes: list[str], **more: object) -> None:
    value = draft_json(draft)
    steps = draft.record().steps
    rows = [
        [f"{_MARKS[entry.status]} {number} {step}", entry.status, entry.summary]
        for number, (step, entry) in enumerate(steps.items(), start=1)
    ]
    lines = [f"{draft.name}, in {draft.folder}", "", table(["STEP", "STATE", ""], rows), ""]
    lines += [f"! {note}" for note in notes]
    if step := draft.next_step():
        why = steps[step].why
        advice = "" if "`assay " in why else draft.advice(step)
        lines.append(" ".join(filter(None, ["Next:", why, advice])))
    show(value | {"notes": notes} | more, "\n".join(lines))
