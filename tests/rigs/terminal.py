"""Drives the real app by key presses, and reads its screen as plain text."""

import asyncio
import difflib
import os
import time
from contextlib import asynccontextmanager
from pathlib import Path

from rich.cells import cell_len
from textual import events
from textual.keys import _character_to_key

from app.tui.application import Assay
from runner.store import Store

NOW = 1_800_000_000.0
SNAPSHOTS = Path(__file__).parents[1] / "app" / "tui" / "snapshots"
PATIENCE = float(os.environ.get("PATIENCE", 90))


class Terminal:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot

    async def press(self, *keys):
        """Keys are named as in the action table: `j`, `?`, `enter`, `ctrl+x`."""
        for key in keys:
            typed = " " if key == "space" else key if len(key) == 1 else None
            event = events.Key(_character_to_key(typed) if typed else key, typed)
            self.app.post_message(event)
        await self.settle()

    async def type(self, text):
        await self.press(*text)

    async def settle(self):
        """Wait until the app has dealt with all that it was sent."""
        reached = asyncio.Event()
        if self.app.call_later(reached.set):
            await asyncio.wait_for(reached.wait(), PATIENCE)
        if self.app.is_running:
            await self.pilot.pause(0)

    async def resize(self, width, height):
        """The screen is laid out anew a moment after the app has its new size."""
        await self.pilot.resize_terminal(width, height)
        assert await self.until(lambda: self.app.screen._compositor.size == (width, height))

    def strips(self):
        with self.app._context():
            update = self.app.screen._compositor.render_update(
                full=True, screen_stack=self.app._background_screens
            )
        return [[segment for strip in row for segment in strip] for row in update.strips]

    @property
    def text(self):
        rows = ["".join(segment.text for segment in row) for row in self.strips()]
        assert all(cell_len(row) <= self.app.size.width for row in rows)
        return "".join(row.rstrip() + "\n" for row in rows)

    def row(self, text):
        """The first row of the screen that holds the text."""
        return next(row for row in self.text.splitlines() if text in row)

    async def until(self, condition):
        """Whether the condition came true before patience ran out."""
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if self.app.crash:
                raise self.app.crash
            if time.monotonic() > deadline:
                return False
            await asyncio.sleep(0.02)
        return True

    async def sees(self, *texts):
        shown = await self.until(lambda: all(text in self.text for text in texts))
        assert shown, f"{texts} not on screen:\n{self.text}"

    async def loses(self, text):
        assert await self.until(lambda: text not in self.text), f"{text} stays:\n{self.text}"

    async def idle(self):
        assert await self.until(lambda: not any(job.title for job in self.app.jobs)), self.text
        await self.settle()

    async def matches(self, name):
        """Compare the screen with its snapshot. UPDATE_SNAPSHOTS=1 writes the snapshot instead."""
        file = SNAPSHOTS / f"{name}-{self.app.size.width}x{self.app.size.height}.txt"
        await self.idle()
        if os.environ.get("UPDATE_SNAPSHOTS"):
            await self.pilot.pause(0.4)
            file.write_text(self.text, encoding="utf-8")
        expected = file.read_text(encoding="utf-8")
        await self.until(lambda: self.text == expected)
        difference = difflib.unified_diff(expected.splitlines(), self.text.splitlines(), file.name)
        assert self.text == expected, "\n".join(difference)


@asynccontextmanager
async def terminal(tab="tasks", size=(80, 24), job=None, clock=lambda: NOW):
    """The app on the store in ASSAY_HOME."""
    with Store() as store:
        app = Assay(store, tab, job, clock)
        async with app.run_test(size=size) as pilot:
            opened = Terminal(app, pilot)
            await opened.sees("assay")
            yield opened
        if app.crash:
            raise app.crash
