"""Reads that may be slow, kept off the thread that answers keys."""

from collections.abc import Callable
from typing import Generic, TypeVar

from app.tui.frame.jobs import Job
from app.tui.frame.view import Surface

Key = TypeVar("Key")
Value = TypeVar("Value")


class Loader(Generic[Key, Value]):
    """Loads one thing at a time. The screen reloads when it arrives, and so asks again."""

    def __init__(self, surface: Surface, title: str, load: Callable[[Key], Value]) -> None:
        self._surface, self._title, self._load = surface, title, load
        self._job: Job | None = None
        self._asked: Key | None = None
        self._held: Key | None = None
        self.last: Value | None = None

    def get(self, key: Key) -> Value | None:
        """What belongs to `key`, or None until that has arrived."""
        app = self._surface.assay
        if key != self._asked and self._job not in app.jobs:

            def keep(value: Value) -> None:
                self._held, self.last = key, value

            self._asked = key
            self._job = app.start_job(self._title, lambda _: self._load(key), keep)
        return self.last if key == self._held else None
