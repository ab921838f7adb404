"""The help and the palette. Both show the actions that apply where they were opened."""

from collections.abc import Iterable, Sequence

from textual.widget import Widget

from app.tui.actions import SCOPE_TITLES
from app.tui.frame.bars import TextField
from app.tui.frame.dialogs import Dialog, Notice
from app.tui.frame.keys import Offer, offers
from app.tui.frame.lists import matches
from app.tui.frame.view import View
from app.tui.widgets.line import fit, paragraphs
from app.tui.widgets.table import Column, Listed, Table


def help_for(view: View) -> Notice:
    lines = paragraphs(view.ABOUT)
    here = offers(view.owners())
    for scope in dict.fromkeys(offer.action.scope for offer in here):
        lines += ["", [(SCOPE_TITLES[scope], "bold")]]
        for offer in here:
            if offer.action.scope == scope:
                keys = " ".join(offer.action.shown_keys) or ":"
                lines.append([*fit([(keys, "key")], 13), (offer.action.help, "")])
                if reason := offer.blocked():
                    lines.append([(f"{'':13}Not now: {reason}", "dim")])
    return Notice("Help", lines)


class Palette(Dialog):
    SCOPES = ("palette",)

    def __init__(self, offers: Sequence[Offer]) -> None:
        super().__init__("Command")
        self._offers = [
            offer
            for offer in offers
            if offer.action.scope != "pane" and offer.action.id != "palette" and not offer.blocked()
        ]
        self._field = TextField(hint="Type a few letters")
        self._words = ""
        self._table: Table[Offer] = Table(
            [
                Column("", lambda offer: offer.action.help, stretch=True),
                Column("", lambda offer: [(" ".join(offer.action.shown_keys), "key")], right=True),
            ]
        )
        self._table.empty = "No action here matches. Press esc to go back."
        self._table.show(Listed(self._offers))

    def contents(self) -> Iterable[Widget]:
        return [self._field, self._table]

    def on_input_changed(self) -> None:
        if self._field.value != self._words:
            self._words = words = self._field.value
            found = [o for o in self._offers if matches(words, o.action.help, o.action.label)]
            self._table.show(Listed(found), reset=True)

    def do_down(self) -> None:
        self._table.move(1)

    def do_up(self) -> None:
        self._table.move(-1)

    async def do_choose(self) -> None:
        self.on_input_changed()
        if offer := self._table.selected:
            await self.do_close()
            await self.assay.perform(offer)
