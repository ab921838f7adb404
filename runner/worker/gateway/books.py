"""What all the exchanges of a run share."""

import threading

import httpx

from audit.events import Usage
from runner.worker.budget import Budget
from runner.worker.gateway.meter import Meter
from runner.worker.gateway.outages import Outages
from runner.worker.gateway.prices import Counts
from runner.worker.gateway.recorder import ExchangeRecorder
from runner.worker.gateway.terms import Hooks, Terms

# A model may think for many minutes before it sends a byte.
_TIMEOUT = httpx.Timeout(1200, connect=20)


class Books:
    def __init__(self, terms: Terms, budget: Budget, hooks: Hooks) -> None:
        self.http = httpx.Client(timeout=_TIMEOUT, limits=httpx.Limits(keepalive_expiry=50))
        self.meter = Meter(terms, budget)
        self.outages = Outages(terms, budget)
        self.recorder = ExchangeRecorder(hooks.emit)
        self.closed = threading.Event()
        self._price = terms.price
        self._served = terms.model
        self._emit = hooks.emit

    def charge(self, served: str, counts: Counts) -> None:
        self._served = served or self._served
        usage = Usage(
            model=self._served,
            input_tokens=counts.input,
            output_tokens=counts.output,
            cache_read_tokens=counts.cache_read,
            cache_write_tokens=counts.cache_write,
            cost=self._price.of(counts) if self._price else None,
            waited=self.outages.take_waited(),
        )
        # Recorded first: the charge may end the run.
        self._emit(usage)
        self.meter.charge(usage)

    def close(self) -> None:
        self.recorder.close()
        self.http.close()
        if waited := self.outages.take_waited():
            self._emit(Usage(model=self._served, cost=0.0 if self._price else None, waited=waited))
