"""The pane that calls out stalled runs, idle GPUs, low disk and lost hosts."""

from app.tui.frame.loading import Loader
from app.tui.frame.view import View
from app.tui.widgets.line import Line
from app.tui.widgets.pane import Text
from runner.home import Home
from runner.store import Store
from tasks.errors import BadInput


class Alerts(Text):
    """It takes no room while all is well. Flags have their own column, and are left out."""

    def __init__(self, view: View) -> None:
        super().__init__("alerts")
        self._app, self._home = view.assay, view.store.home
        self._loader = Loader(view, "", self._read, pause=2)
        self._first_frame_drawn = False
        self.add_class("optional")
        self.can_focus = self.display = False
        self.events: dict[str, str] = {}
        """The event of each run or host that has an alert."""

    def on_mount(self) -> None:
        self.screen.call_after_refresh(self._begin)

    def _begin(self) -> None:
        self._first_frame_drawn = True
        self.reload()

    def reload(self) -> None:
        if not self._first_frame_drawn:
            return
        found = self._loader.get(self._home, self._app.version) or []
        self.events = {subject: event for event, subject, _ in found}
        lines: list[Line] = [[("! ", "warn"), message] for _, _, message in found]
        self.show(lines)
        self.set_heading(f"Needs attention · {len(found):,}")
        if self.has_focus and not found:
            self.screen.focus_next()
        self.can_focus = self.display = bool(found)

    def _read(self, home: Home) -> list[tuple[str, str, str]]:
        from runner.control import alerts

        try:
            with Store(home) as store:
                found = alerts.current(store, self._app.clock())
        except BadInput as error:
            return [("settings", "", str(error))]
        return [(it.event, it.subject, it.message) for it in found if it.event != "flagged"]
