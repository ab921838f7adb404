"""The app: it turns keys into actions, watches the store, and looks after slow work."""

import importlib
import inspect
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

from textual import events
from textual.app import App
from textual.filter import LineFilter
from textual.widgets import Input

from app.cli.failures import describe
from app.tui.frame.ascii import AsciiFilter, wants_ascii
from app.tui.frame.bars import progress_line
from app.tui.frame.jobs import BUSY_SHARE, Job, Progress
from app.tui.frame.keys import Offer, key_name, offers, type_into
from app.tui.frame.view import Surface, View
from app.tui.widgets.line import Line, Tone, paragraphs
from runner.store import Store, monitor
from tasks.errors import AssayError

POLL_SECONDS = 0.2
UNNOTICED_SECONDS = 0.3
"""Work that ends sooner shows no progress, which would only flicker."""
FINISHED = "Finished. Press enter to open a run, 4 for its flags, 5 for results, q to quit."
_MARKS: dict[Tone, str] = {"good": "✓ ", "warn": "! ", "bad": "✗ "}


class Assay(App[None], inherit_bindings=False):
    SCOPES = ("app",)
    TITLE = "assay"
    CSS_PATH = "assay.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(
        self,
        store: Store,
        tab: str = "tasks",
        job: Callable[[Progress], object] | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._ascii = AsciiFilter(enabled=wants_ascii())
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"
        self.store = store
        self.clock = clock
        self.jobs: list[Job] = []
        self.crash: Exception | None = None
        self._first_tab, self._first_job = tab, job
        self._tabs: dict[str, View] = {}
        self._message: list[Line] = []
        self._seen: object = None
        self._rest_until = 0.0
        self.totals = monitor.totals(store)

    async def on_mount(self) -> None:
        await self.open_tab(self._first_tab)
        # A timer runs beside the queue of keys. Joining that queue keeps one thing at a time.
        self.set_interval(POLL_SECONDS, lambda: self.call_later(self.poll))
        if self._first_job is not None:
            self.start_job("Working", self._first_job, self._first_job_ended)

    def _first_job_ended(self, outcome: object) -> None:
        self.say(outcome if isinstance(outcome, str) else FINISHED, "good")

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *([self._ascii] if self._ascii.enabled else [])]

    def _handle_exception(self, error: Exception) -> None:
        """Leave the terminal tidy, and the traceback to the log. `open_app` reports it."""
        self.crash = self.crash or error
        self.exit(return_code=3)

    @property
    def surface(self) -> Surface:
        return cast(Surface, self.screen)

    # Keys

    async def on_event(self, event: events.Event) -> None:
        """Each key is dealt with before the next is read, so typing ahead is safe."""
        if not isinstance(event, events.Key) or not isinstance(self.screen, Surface):
            await super().on_event(event)
        elif event.key == "ctrl+c":
            self.do_quit()
        else:
            await self._press(event)

    async def _press(self, event: events.Key) -> None:
        field = self.screen.focused if isinstance(self.screen.focused, Input) else None
        key = key_name(event)
        bound = [
            offer for offer in offers(self.surface.owners()) if key in offer.action.keys.split()
        ]
        if field is not None and (event.is_printable or not bound):
            await type_into(field, event)
        elif bound:
            await self.perform(bound[0])

    async def perform(self, offer: Offer) -> None:
        self._message = []
        try:
            if reason := offer.blocked():
                self.say(reason, "warn")
            else:
                await offer.carry_out()
        except Exception as error:
            self.say(describe(error), "bad")
        self._redraw_bars()

    # Moving between screens

    async def open(self, surface: Surface) -> None:
        await self.push_screen(surface)
        self.reload()

    async def close(self) -> None:
        await self.pop_screen()
        self.reload()

    async def open_tab(self, name: str) -> View:
        """A tab is the class `NameView` in `app.tui.screens.name`, imported when first shown."""
        if name not in self._tabs:
            module = importlib.import_module(f"app.tui.screens.{name}")
            self._tabs[name] = getattr(module, f"{name.title()}View")()
            self.install_screen(self._tabs[name], name)
        while len(self.screen_stack) > 2:
            await self.pop_screen()
        if len(self.screen_stack) == 1:
            await self.push_screen(name)
        elif self.screen is not self._tabs[name]:
            await self.switch_screen(name)
        self.reload()
        return self._tabs[name]

    async def do_tasks(self) -> None:
        await self.open_tab("tasks")

    async def do_runs(self) -> None:
        await self.open_tab("runs")

    async def do_hosts(self) -> None:
        await self.open_tab("hosts")

    async def do_review(self) -> None:
        await self.open_tab("review")

    async def do_results(self) -> None:
        await self.open_tab("results")

    async def do_help(self) -> None:
        from app.tui.frame.guide import help_for

        await self.open(help_for(cast(View, self.screen)))

    async def do_palette(self) -> None:
        from app.tui.frame.guide import Palette

        await self.open(Palette(offers(self.surface.owners())))

    def do_ascii(self) -> None:
        self._ascii.enabled = not self._ascii.enabled
        for screen in [*self._tabs.values(), *self.screen_stack]:
            screen.query("*").refresh()

    def do_quit(self) -> None:
        self.exit()

    # Watching the store

    @property
    def version(self) -> object:
        """Differs once the store has changed. Ages change too, and each second while runs live."""
        return monitor.version(self.store), self.clock() // (1 if self.totals.live else 30)

    async def poll(self) -> None:
        await self._collect_jobs()
        if (now := self.version) != self._seen and time.monotonic() >= self._rest_until:
            self._seen = now
            began = time.monotonic()
            self.reload()
            self._rest_until = time.monotonic() + (time.monotonic() - began) / BUSY_SHARE
        elif any(job.title for job in self.jobs):
            self._redraw_bars()

    def reload(self) -> None:
        self.totals = monitor.totals(self.store)
        try:
            for surface in self._showing():
                surface.reload()
        except (AssayError, OSError) as error:
            self.say(describe(error), "bad")
        self._redraw_bars()

    def _showing(self) -> Iterator[Surface]:
        """Any dialogs, and the view that shows around them."""
        for screen in reversed(self.screen_stack):
            if isinstance(screen, Surface):
                yield screen
            if isinstance(screen, View):
                return

    def _redraw_bars(self) -> None:
        for surface in self._showing():
            surface.redraw_bars()

    # Messages and slow work

    def say(self, text: str, tone: Tone = "") -> None:
        """Show a message until the next action."""
        self._message = paragraphs(_MARKS.get(tone, "") + text, tone)
        self._redraw_bars()

    def status_lines(self) -> list[Line]:
        slow = [job for job in self.jobs if job.title and job.seconds > UNNOTICED_SECONDS]
        return [*map(progress_line, slow[-2:]), *self._message]

    def start_job(
        self,
        title: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object] | None = None,
    ) -> Job:
        """Run `work(progress)` in a thread, where it opens a store of its own.

        `done(result)` then runs in the app. An error is shown, and ends nothing else.
        Work with no title is the app's own routine: it shows no progress.
        """
        job = Job(title, work, done)
        self.jobs.append(job)
        job.start(wake=lambda: self.call_later(self._collect_jobs))
        return job

    async def _collect_jobs(self) -> None:
        for job in [job for job in self.jobs if job.ended]:
            self.jobs.remove(job)
            try:
                if job.error is not None:
                    raise job.error
                if job.done and inspect.isawaitable(outcome := job.done(job.result)):
                    await outcome
            except Exception as error:
                self.say(f"{job.title or 'Reading the store'} failed. {describe(error)}", "bad")
            self.reload()

    def needs_job(self) -> str | None:
        return None if any(job.title for job in self.jobs) else "No slow work is in progress."

    def do_cancel_job(self) -> None:
        job = [job for job in self.jobs if job.title][-1]
        self.jobs.remove(job)
        job.cancelled = True
        self.say(f"Cancelled: {job.title}. Runs that it had queued go on.")
