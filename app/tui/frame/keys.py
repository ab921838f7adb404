"""Finds the actions that apply where the focus is, and who carries each out."""

import inspect
from collections.abc import Iterable
from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.dom import DOMNode
from textual.widgets import Input

from app.tui.actions import ACTIONS, Action


@dataclass(frozen=True)
class Offer:
    """An action, and the widget, screen or app that lists its scope in `SCOPES`."""

    action: Action
    owner: DOMNode

    def blocked(self) -> str | None:
        """Why the action is not allowed now."""
        reason: str | None = getattr(self.owner, self.action.rule)() if self.action.rule else None
        return reason

    async def carry_out(self) -> None:
        outcome = getattr(self.owner, f"do_{self.action.id}")()
        if inspect.isawaitable(outcome):
            await outcome


def offers(owners: Iterable[DOMNode]) -> list[Offer]:
    """The actions of `owners`, in the order of the table."""
    by_scope = {scope: owner for owner in owners for scope in getattr(owner, "SCOPES", ())}
    return [Offer(action, by_scope[action.scope]) for action in ACTIONS if action.scope in by_scope]


def key_name(event: events.Key) -> str:
    """The key as the action table spells it."""
    typed = event.character if event.is_printable else None
    return typed if typed and typed != " " else event.key


async def type_into(field: Input, event: events.Key) -> None:
    """Edit at once. Through Textual's queues a fast `enter` could overtake the letters."""
    if event.is_printable and event.character:
        field.replace(event.character, *field.selection)
        return
    for binding in Binding.make_bindings(Input.BINDINGS):
        if binding.key == event.key:
            await field.run_action(binding.action)
