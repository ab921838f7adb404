"""Tells a provider that is down from a request that makes it fail.

An outage takes a run out of the results, so the agent's own requests are no proof of one.
"""

import threading
import time
from collections.abc import Callable

import httpx

from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.worker.gateway.formats import MESSAGES, RESPONSES
from runner.worker.gateway.formats.base import Format

_TIMEOUT = httpx.Timeout(60)
# The run is not charged for a probe, so an agent must not be able to cause a stream of them.
_TRUSTED_FOR = 30.0


class Probe:
    def __init__(
        self, http: httpx.Client, model: str, request: Callable[[Format, Record], httpx.Request]
    ) -> None:
        self._http, self._model, self._request = http, model, request
        self._lock = threading.Lock()
        self._trusted_until = 0.0

    def is_answered(self, wire: Format) -> bool:
        with self._lock:
            if time.monotonic() >= self._trusted_until and self._ask(wire):
                self._trusted_until = time.monotonic() + _TRUSTED_FOR
            return time.monotonic() < self._trusted_until

    def _ask(self, wire: Format) -> bool:
        turn = {"role": "user", "content": "Reply with OK."}
        body: Record = {"model": self._model, wire.conversation: [turn]}
        if wire is MESSAGES:
            body["max_tokens"] = 16
        elif wire is RESPONSES:
            body["store"] = False
        request = self._request(wire, body)
        request.extensions["timeout"] = _TIMEOUT.as_dict()
        try:
            response = self._http.send(request)
        except httpx.HTTPError:
            return False
        answer = loose.record(loose.parsed(response.text))
        return response.status_code == 200 and bool(answer) and not answer.get("error")
