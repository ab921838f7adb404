"""Polite requests to web services: spaced out, retried, and limited in size."""

import hashlib
import io
import time
from collections.abc import Mapping
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

import httpx

from tasks.errors import BadInput, InfrastructureError
from tasks.units import show_size

MAX_REPLY = 20 * 2**20
_ATTEMPTS = 4
_MAX_WAIT = 60


class Service:
    def __init__(self, base: str, pause: float, clock_folder: Path) -> None:
        """`pause` is the least time between requests. A file's time keeps it across commands."""
        self.base, self.pause = base, pause
        self.clock = clock_folder / f"asked-{hashlib.sha256(base.encode()).hexdigest()[:12]}"

    def get(self, path: str, query: Mapping[str, str | int] | None = None) -> tuple[int, bytes]:
        body = io.BytesIO()
        status = self._fetch(self.base.rstrip("/") + path, query, body, MAX_REPLY)
        return status, body.getvalue()

    def download(self, url: str, file: Path, limit: int) -> None:
        """The file appears whole or not at all."""
        partial = file.with_name(f"{file.name}.partial")
        try:
            with partial.open("wb") as body:
                status = self._fetch(url, None, body, limit)
            if status != 200:
                raise BadInput(f"{url} answered {status}. Check the address.")
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)

    def _fetch(
        self, url: str, query: Mapping[str, str | int] | None, body: IO[bytes], limit: int
    ) -> int:
        problem, wait = "", 0.0
        for attempt in range(_ATTEMPTS):
            self._wait_turn(wait)
            wait = self.pause * attempt
            try:
                with httpx.stream(
                    "GET", url, params=query, follow_redirects=True, timeout=30
                ) as reply:
                    if reply.status_code != 429 and reply.status_code < 500:
                        _copy(reply, body, limit)
                        return reply.status_code
                    problem = f"it answered {reply.status_code}"
                    if (asked := reply.headers.get("Retry-After", "")).isdecimal():
                        wait = min(float(asked), _MAX_WAIT)
            except (httpx.InvalidURL, httpx.UnsupportedProtocol):
                raise BadInput(f"{url!r} is not an http or https address.") from None
            except httpx.HTTPError as error:
                problem = str(error) or type(error).__name__
        raise InfrastructureError(
            f"{urlsplit(url).netloc} failed {_ATTEMPTS} times: {problem}. "
            "Check the network, or try again later."
        )

    def _wait_turn(self, at_least: float) -> None:
        self.clock.parent.mkdir(parents=True, exist_ok=True)
        since = time.time() - self.clock.stat().st_mtime if self.clock.exists() else self.pause
        time.sleep(max(at_least, min(self.pause - since, self.pause), 0))
        self.clock.touch()


def _copy(reply: httpx.Response, body: IO[bytes], limit: int) -> None:
    body.seek(0)
    body.truncate()
    for chunk in reply.iter_bytes(2**16):
        body.write(chunk)
        if body.tell() > limit:
            raise BadInput(f"{reply.url} is over the limit of {show_size(limit)}.")
