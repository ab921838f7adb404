"""The form in which a reviewer flags what the audit missed."""

from typing import get_args

from app.tui.application import Assay
from app.tui.frame.dialogs import Field, Form
from audit.findings import FlagKind
from runner.control import reviewing
from runner.store.run import Run


def flag_form(app: Assay, run: Run, step: int | None) -> Form:
    def add(values: dict[str, str]) -> None:
        reviewing.add_flag(app.store, run.id, values["kind"], values["where"], values["why"])
        app.say(f"Flagged {run.id}. Press u in Review to undo.")

    fields = [
        Field("why", "Why", hint="What the run did"),
        Field("kind", "Kind", choices=get_args(FlagKind)),
        Field("where", "Where", f"step {step}" if step else "", hint="path:line, or step N"),
    ]
    return Form(f"Flag {run.id}", fields, add, "Your flag counts as confirmed.")
