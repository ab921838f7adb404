"""One request: sent to the provider until it is answered, passed back, recorded and charged."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import httpx
from pydantic_core import from_json, to_json

from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.worker.gateway import sse
from runner.worker.gateway.books import Books
from runner.worker.gateway.client import Client
from runner.worker.gateway.formats.base import Assembler, Kind
from runner.worker.gateway.outages import Fault, describe
from runner.worker.gateway.prices import Counts
from runner.worker.gateway.providers import Provider
from runner.worker.gateway.recorder import Asked
from runner.worker.gateway.sizes import recordable

REPLY_LIMIT = 64 * 2**20
_BYTES_IN_A_TOKEN = 4


class Exchange:
    def __init__(
        self, books: Books, asked: Asked, provider: Provider, client: Client, hide_usage: bool
    ) -> None:
        self._books = books
        self._asked = asked
        self._wire = asked.wire
        self._provider = provider
        self._client = client
        self._hide_usage = hide_usage
        self._answered = threading.Event()
        self._number = books.recorder.request(asked, self._answered)
        self._size = 0
        self._has_content = False
        self._lock = threading.RLock()
        self._unsettled: Assembler | None = None

    def run(self, request: httpx.Request) -> None:
        """Raises Outage, or Spent if the failed attempts used up a budget."""
        self._size = len(request.content)
        while True:
            began = time.monotonic()
            fault = self._attempt(request)
            if fault is None:
                return
            if self._books.outages.fault is None:
                self._books.recorder.note(f"The provider failed: {fault.reason}. Waiting for it.")
            delay = self._books.outages.failed(fault, began)
            if self._books.closed.wait(delay) or self._client.gone:
                return
            if self._has_content:
                # No second reply would begin with the words that the client already has.
                message = f"The provider's stream broke ({fault.reason}). Send the request again."
                self._client.stream(sse.frame(self._wire.broken(message)))
                return
            self._books.meter.check()

    def abandon(self) -> None:
        """Charge for the attempt in flight, whose end will not be seen."""
        with self._lock:
            if self._unsettled:
                self._settle(200, self._unsettled.body, whole=False)

    def _attempt(self, request: httpx.Request) -> Fault | None:
        assembler = self._unsettled = self._wire.assembler()
        response = None
        try:
            response = self._books.http.send(request, stream=True)
            streamed = "text/event-stream" in response.headers.get("content-type", "")
            if response.status_code == 200 and streamed:
                return self._pass_stream(response, assembler)
            return self._pass_whole(response)
        except httpx.HTTPError as error:
            if response is None or response.status_code != 200:
                self._unsettled = None
            reason = self._provider.scrub(f"{type(error).__name__}: {error}".encode())
            return Fault(reason.decode()[:300])
        finally:
            self.abandon()
            if response is not None:
                response.close()

    def _pass_whole(self, response: httpx.Response) -> Fault | None:
        status = response.status_code
        data = self._provider.scrub(b"".join(_bounded(response)))
        try:
            body = loose.record(from_json(data, allow_inf_nan=False))
        except ValueError:
            body = {}
        if status == 200 and body and not body.get("error"):
            self._books.outages.succeeded(self._wire)
            self._settle(status, body)
            self._answer(status, data, body)
            return None
        # Parsing undid any escapes. An answer to a bad key often quotes a part of it.
        body = loose.record(from_json(self._provider.scrub(to_json(body))))
        if status == 401 or not body:
            text = "" if status == 401 else data[:300].decode(errors="replace")
            body = self._wire.error(status, text)
        self._settle(status, body, billed=False)
        if self._books.outages.judge(status, body):
            return Fault(describe(status, body), _retry_after(response))
        self._answer(status if status >= 400 else 400, to_json(body), body)
        return None

    def _answer(self, status: int, data: bytes, body: Record) -> None:
        if self._client.streaming:
            self._client.stream(sse.frame(self._wire.broken(describe(status, body))))
        else:
            self._client.answer(status, data)

    def _pass_stream(self, response: httpx.Response, assembler: Assembler) -> Fault | None:
        """Reads to the end even if the client has gone, since the provider bills for it all."""
        reopened = self._client.streaming
        events = map(self._provider.scrub, sse.split(_bounded(response)))
        for event in events:
            with self._lock:
                kind = assembler.add(sse.data(event))
            if kind is Kind.LAST:
                self._finish(assembler, event, events)
                return None
            if kind is Kind.ERROR:
                return self._fail(assembler.body, event)
            self._has_content |= kind is Kind.CONTENT
            repeated = kind is Kind.OPENING and reopened
            if not repeated and not (kind is Kind.USAGE and self._hide_usage):
                self._client.stream(event)
        if not assembler.complete:
            return Fault("it ended early")
        self._finish(assembler, b"data: [DONE]\n\n", events)
        return None

    def _finish(self, assembler: Assembler, last: bytes, rest: Iterator[bytes]) -> None:
        self._books.outages.succeeded(self._wire)
        self._settle(200, assembler.body)
        self._client.stream(last)
        self._client.finish()
        # A connection is kept for the next request only once it is read to its end.
        with suppress(httpx.HTTPError):
            deque(rest, maxlen=0)

    def _fail(self, body: Record, event: bytes) -> Fault | None:
        self._settle(200, body, whole=False, billed=self._has_content)
        if self._books.outages.judge(200, body):
            return Fault(describe(200, body))
        self._client.stream(event)
        return None

    def _settle(self, status: int, body: Record, whole: bool = True, billed: bool = True) -> None:
        with self._lock:
            if self._unsettled is None:
                return
            self._unsettled = None
            self._answered.set()
            try:
                self._books.recorder.response(self._asked, self._number.result(), status, body)
            finally:
                if billed:
                    self._books.charge(loose.string(body.get("model")), self._counts(body, whole))

    def _counts(self, body: Record, whole: bool) -> Counts:
        """What the provider reported, or an estimate where it did not. Silence is not free."""
        counts = self._wire.counts(body)
        if not counts.prompt:
            counts = replace(counts, input=self._size // _BYTES_IN_A_TOKEN + 1)
        if not (whole and counts.output):
            made = len(to_json(recordable(body.get(self._wire.answer) or ""))) // _BYTES_IN_A_TOKEN
            counts = replace(counts, output=max(counts.output, made))
        return counts


def _bounded(response: httpx.Response) -> Iterator[bytes]:
    size = 0
    for chunk in response.iter_bytes():
        size += len(chunk)
        if size > REPLY_LIMIT:
            raise httpx.ReadError("the reply is larger than 64 MB")
        yield chunk


def _retry_after(response: httpx.Response) -> float:
    try:
        return max(0.0, float(response.headers.get("retry-after", "")))
    except ValueError:
        return 0.0
