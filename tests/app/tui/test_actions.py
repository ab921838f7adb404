"""The action table against the screens that carry it out, and against the docs."""

import importlib
import os
import pkgutil
from collections import Counter
from pathlib import Path

import pytest

import app.tui
from app.tui.actions import ACTIONS, SCOPE_TITLES
from app.tui.application import Assay
from app.tui.frame.bars import TextField
from app.tui.frame.dialogs import Choice, Dialog, Form, Notice
from app.tui.frame.view import View
from app.tui.widgets.pane import Pane
from app.tui.wizard.view import PAGES, WizardView

for module in pkgutil.walk_packages(app.tui.__path__, "app.tui."):
    importlib.import_module(module.name)

DOCS = Path(__file__).parents[3] / "docs" / "app.md"


def family(base):
    return [base, *(kind for child in base.__subclasses__() for kind in family(child))]


def actions_of(*owners):
    scopes = {scope for owner in owners for scope in getattr(owner, "SCOPES", ())}
    return [action for action in ACTIONS if action.scope in scopes]


def clashes(actions):
    keys = Counter(key for action in actions for key in action.keys.split())
    return sorted(key for key, uses in keys.items() if uses > 1)


OWNERS = [Assay, Choice, *family(View), *family(Dialog), *family(Pane), *family(TextField)]
OWNERS += PAGES
TOGETHER = [
    *((view, Assay, *family(Pane)) for view in family(View)),
    *((dialog, Pane) for dialog in family(Notice)),
    *((WizardView, page, Assay, Pane) for page in PAGES),
    (Form, Choice),
    *((owner,) for owner in family(Dialog) + family(TextField)),
]


@pytest.mark.parametrize("owners", TOGETHER, ids=lambda owners: owners[0].__name__)
def test_no_key_has_two_meanings_at_once(owners):
    assert clashes(actions_of(*owners)) == []


def test_a_clash_would_be_noticed():
    assert "escape" in clashes(actions_of(View, Form))


def test_every_action_has_an_owner_with_its_method_and_its_rule():
    assert actions_of(*OWNERS) == ACTIONS
    for owner in OWNERS:
        for action in actions_of(owner):
            assert hasattr(owner, f"do_{action.id}"), (owner, action)
            assert not action.rule or hasattr(owner, action.rule), (owner, action)


def key_tables():
    lines = []
    for scope, title in SCOPE_TITLES.items():
        lines += [f"### {title}", "", "| key | does |", "| --- | --- |"]
        for action in ACTIONS:
            if action.scope == scope:
                keys = " ".join(f"`{key}`" for key in action.shown_keys) or "in the palette"
                lines.append(f"| {keys} | {action.help} |")
        lines.append("")
    return "\n".join(lines)


def test_the_docs_list_every_key():
    """UPDATE_SNAPSHOTS=1 writes the tables."""
    assert {action.scope for action in ACTIONS} <= set(SCOPE_TITLES)
    before, heading, listed = DOCS.read_text(encoding="utf-8").partition("## Keys\n\n")
    if os.environ.get("UPDATE_SNAPSHOTS"):
        listed = key_tables()
        DOCS.write_text(before + heading + listed, encoding="utf-8")
    assert listed == key_tables()
