"""Decides how long to wait for a failing provider, and gives that time back to the run."""

import random
import threading
import time
from dataclasses import dataclass

from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.worker.budget import Budget
from runner.worker.gateway.formats.base import Format
from runner.worker.gateway.terms import Terms

_FIRST_DELAY = 0.1
_LONGEST_DELAY = 60.0
# A provider that has never answered is more likely a wrong address than an outage.
_FIRST_PATIENCE = 60.0
_REQUEST_FAULTS = ("invalid", "context", "too_large", "policy", "filter", "not_found", "permission")


class Outage(Exception):
    """The provider will not serve this run. The message says why."""


@dataclass(frozen=True)
class Fault:
    """A failed attempt that is worth another."""

    reason: str
    retry_after: float = 0.0


class Outages:
    def __init__(self, terms: Terms, budget: Budget) -> None:
        self.fault: Fault | None = None
        """That of the latest attempt, unless one has succeeded since."""
        self.answered_on: Format | None = None
        """The format of the latest request that succeeded."""
        self._terms = terms
        self._budget = budget
        self._lock = threading.Lock()
        self._failures = 0
        self._since = 0.0
        self._counted_until = 0.0
        self._given = 0.0
        self._unreported = 0.0

    def succeeded(self, wire: Format) -> None:
        with self._lock:
            self.answered_on, self._failures, self.fault = wire, 0, None

    def failed(self, fault: Fault, began: float) -> float:
        """Returns the seconds to wait. Parallel requests lose the same second once."""
        now = time.monotonic()
        with self._lock:
            if self.fault is None:
                self._since = now
            self.fault = fault
            patience = self._terms.patience
            if self.answered_on is None:
                patience = min(patience, _FIRST_PATIENCE)
            left = self._since + patience - now
            if left <= 0:
                raise Outage(f"it kept failing: {fault.reason}")
            backoff = _FIRST_DELAY * 2 ** min(self._failures, 10) * random.uniform(0.8, 1.2)
            delay = min(max(backoff, fault.retry_after), _LONGEST_DELAY, left)
            self._failures += 1
            lost = max(0.0, now + delay - max(began, self._counted_until))
            self._counted_until = max(self._counted_until, now + delay)
            given = min(lost, self._terms.give_back - self._given)
            self._given += given
            self._budget.seconds += given
            self._unreported += lost
        return delay

    def take_waited(self) -> float:
        """The seconds lost since this was last asked."""
        with self._lock:
            waited, self._unreported = self._unreported, 0.0
        return waited

    def judge(self, status: int, body: Record) -> bool:
        """Whether an error may pass with time. Raises Outage if no request can succeed.

        `status` is 200 for an error in a stream. Once the provider has served the run, a 403
        or a 404 is put down to the request, so that an agent cannot call up an outage.
        """
        error = loose.record(body.get("error"))
        label = f"{error.get('type')} {error.get('code')}"
        unpaid = loose.string(error.get("message")).startswith("Your credit balance")
        if status == 402 or unpaid or "insufficient_quota" in label or "billing_error" in label:
            raise Outage("the account has no credit left. Add some, and run again")
        if status == 401:
            raise Outage("it refused the key. Check the key, and run again")
        if self.answered_on is None and (status in (403, 404) or 300 <= status < 400):
            raise Outage(f"{describe(status, body)}. Check the model's name and the base URL")
        if status == 200:
            status = loose.integer(error.get("code")) or 500
            if any(word in label for word in _REQUEST_FAULTS):
                return False
        return status in (408, 409, 429) or status >= 500


def describe(status: int, body: Record) -> str:
    error = body.get("error")
    message = loose.string(error) or loose.string(loose.record(error).get("message"))
    lead = "an error in its reply" if status == 200 else f"HTTP {status}"
    return f"{lead} ({message[:300]})" if message else lead
