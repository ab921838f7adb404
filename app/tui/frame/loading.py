"""Reads that may be slow, kept off the thread that answers keys."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

from app.tui.frame.jobs import BUSY_SHARE, Job
from app.tui.frame.view import Surface

Key = TypeVar("Key")
Value = TypeVar("Value")


class Loader(Generic[Key, Value]):
    """Holds one loaded value. The screen reloads when a value arrives, and so asks again."""

    def __init__(
        self, surface: Surface, title: str, load: Callable[[Key], Value], pause: float = 0.2
    ) -> None:
        """Between two loads of one key it rests for `pause` seconds at least."""
        self._pause = pause
        self._app, self._title, self._load = surface.assay, title, load
        self._loading: Job | None = None
        self._refreshing: Job | None = None
        self._asked: Key | None = None
        self._version: object = None
        self._held: tuple[Key, Value] | None = None
        self._rest = 0.0

    def get(self, key: Key, version: object = None) -> Value | None:
        """What belongs to `key`, or None until that has arrived.

        With a new `version` it is loaded again, without hurry. The old value stands meanwhile.
        """
        if self._loading not in self._app.jobs:
            if key != self._asked:
                self._loading = self._start(self._title, key, version, 0.0)
            elif version != self._version and self._refreshing not in self._app.jobs:
                self._refreshing = self._start("", key, version, self._rest)
        return self._held[1] if self._held and self._held[0] == key else None

    def _start(self, title: str, key: Key, version: object, rest: float) -> Job:
        def load(_: object) -> tuple[Value, float]:
            time.sleep(rest)
            began = time.monotonic()
            return self._load(key), time.monotonic() - began

        def keep(loaded: tuple[Value, float]) -> None:
            if key == self._asked:
                self._held, self._rest = (key, loaded[0]), max(self._pause, loaded[1] / BUSY_SHARE)

        self._asked, self._version = key, version
        return self._app.start_job(title, load, keep)
