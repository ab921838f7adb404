"""Slow work, each piece in a thread that quitting does not wait for."""

import threading
import time
from collections.abc import Callable
from typing import Any

Progress = Callable[[str], None]
BUSY_SHARE = 0.2
"""Reading takes at most this share of the time, however large the store or busy the machine."""


class Cancelled(BaseException):
    """Raised by a cancelled job's `progress`. It passes `except Exception`, as Ctrl-C does."""


class Job:
    """The thread only sets fields. The app looks at them, so nothing crosses threads but data."""

    def __init__(
        self, title: str, work: Callable[[Progress], Any], done: Callable[[Any], object] | None
    ) -> None:
        self.title = title
        self.done = done
        self.message = ""
        self.result: Any = None
        self.error: Exception | None = None
        self.cancelled = False
        self.ended = False
        self._started = time.monotonic()
        self._work = work

    def start(self, wake: Callable[[], object]) -> None:
        threading.Thread(target=self._run, args=[wake], name=self.title, daemon=True).start()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def _run(self, wake: Callable[[], object]) -> None:
        try:
            self.result = self._work(self._progress)
        except Cancelled:
            pass
        except Exception as error:
            self.error = error
        finally:
            self.ended = True
            wake()

    def _progress(self, message: str) -> None:
        if self.cancelled:
            raise Cancelled
        self.message = message or self.message
