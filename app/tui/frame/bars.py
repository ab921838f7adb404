"""The rows above and below the panes."""

from collections.abc import Callable, Sequence

from textual.widgets import Input

from app.tui.frame.jobs import Job
from app.tui.frame.keys import Offer
from app.tui.widgets.line import Line, Span, apart, joined, width_of
from app.tui.widgets.pane import Canvas, Text
from runner.store.monitor import Totals
from tasks.units import show_duration

TABS = ("tasks", "runs", "hosts", "review", "results")


class Bar(Canvas):
    """One row, which `content` makes for a given width."""

    def __init__(self, content: Callable[[int], Line], id: str | None = None) -> None:
        super().__init__(id)
        self._content = content

    def draw(self, width: int, height: int) -> Sequence[Line]:
        return [self._content(width)]


class Status(Text, can_focus=False):
    """Messages and the progress of slow work. It takes no room while it has nothing to say."""

    def say(self, lines: Sequence[Line]) -> None:
        self.show(lines)
        self.display = bool(lines)


class TextField(Input):
    def __init__(self, value: str = "", hint: str = "") -> None:
        super().__init__(value, placeholder=hint, compact=True, select_on_focus=False)
        self.cursor_blink = False
        self.cursor_position = len(value)


def tab_strip(current: str, totals: Totals) -> Line:
    strip: list[Span] = []
    for number, name in enumerate(TABS, 1):
        waiting = totals.to_review if name == "review" else 0
        label = f"{number} {name.title()}" + (f" ({waiting:,})" if waiting else "")
        if name == current:
            strip.append((f"[{label}]", "key"))
        else:
            strip.append((f" {label} ", "warn" if waiting else ""))
    return strip


def summary(totals: Totals) -> list[Line]:
    return [
        [(f"{totals.live:,} live", "live" if totals.live else "dim")],
        f"{totals.queued:,} queued" if totals.queued else "",
        f"GPUs {totals.busy_gpus}/{totals.gpus} busy" if totals.gpus else "",
    ]


def progress_line(job: Job) -> Line:
    title: Line = [(f"◐ {job.title}", "live")]
    return joined([title, show_duration(job.seconds), job.message, [("ctrl+x cancels", "dim")]])


def key_hints(offers: Sequence[Offer], width: int, helped: bool = True) -> Line:
    """The keys that are allowed now, as many as fit. `? help` always stays."""
    allowed = [offer.action for offer in offers if offer.action.label and not offer.blocked()]
    hints = [_hint(action.shown_keys[0], action.label) for action in allowed]
    right = _hint("?", "help") if helped else []
    while width_of(joined(hints, "  ")) > width - width_of(right) - 2 and hints:
        hints.pop()
    return apart(joined(hints, "  "), right, width)


def _hint(key: str, label: str) -> list[Span]:
    return [(key, "key"), (f" {label}", "")]
