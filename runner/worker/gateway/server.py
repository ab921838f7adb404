"""The gateway itself: who may ask, what passes, and how a run ends when it cannot go on."""

import secrets
import traceback
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import httpx
from pydantic_core import to_json

from audit.events import Ending
from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner import sockets
from runner.worker.budget import Budget
from runner.worker.gateway import policy, sse
from runner.worker.gateway.books import Books
from runner.worker.gateway.client import Client
from runner.worker.gateway.exchange import Exchange
from runner.worker.gateway.formats import CHAT, MESSAGES, ROUTES
from runner.worker.gateway.formats.base import Format
from runner.worker.gateway.listener import Incoming, Listener
from runner.worker.gateway.meter import Spent
from runner.worker.gateway.notices import Notices
from runner.worker.gateway.outages import Outage
from runner.worker.gateway.policy import Refusal
from runner.worker.gateway.probe import Probe
from runner.worker.gateway.providers import Provider, find_providers
from runner.worker.gateway.recorder import Asked
from runner.worker.gateway.terms import Hooks, Terms

# Any other header could pick another project, route or bill on the user's account.
_PASSED_HEADERS = {
    "accept",
    "user-agent",
    "anthropic-version",
    "anthropic-beta",
    "openai-beta",
    "x-openai-internal-codex-responses-lite",
}
_COUNT_TOKENS = "/messages/count_tokens"


class Gateway:
    def __init__(
        self, path: Path, variables: Mapping[str, str], terms: Terms, budget: Budget, hooks: Hooks
    ) -> None:
        self.token = f"assay-{secrets.token_hex(16)}"
        """For programs in the sandbox."""
        self.worker_token = f"assay-{secrets.token_hex(16)}"
        """For an agent in the worker, which records its own tool calls as it runs them."""
        self.providers = find_providers(variables)
        self._terms, self._hooks = terms, hooks
        self._books = Books(terms, budget, hooks)
        self._notices = Notices(hooks)
        self._probe = Probe(self._books.http, terms.model, self._own_request)
        self._last_asked: Format = MESSAGES
        self._live: set[Exchange] = set()
        self._listener = Listener(path, self._handle)
        self._opened = ExitStack()
        self.address = self._opened.enter_context(sockets.short(path))
        """Of its socket, for a client in this process."""

    @property
    def last_words(self) -> str:
        """The text of the model's latest reply that made no call."""
        return self._books.recorder.last_words

    @property
    def calls_made(self) -> int:
        return self._books.recorder.calls_made

    def trouble(self) -> Ending | None:
        """The ending of an agent that gives up now, if the provider is failing."""
        fault = self._books.outages.fault
        if fault is None or self._provider_is_up():
            return None
        return _outage(f"the agent gave up on it: {fault.reason}")

    def close(self) -> None:
        self._books.closed.set()
        self._listener.close()
        for exchange in self._live.copy():
            exchange.abandon()
        self._books.close()
        self._opened.close()

    def _handle(self, incoming: Incoming, client: Client) -> None:
        route = incoming.path.removeprefix("/v1")
        wire = ROUTES.get(route, MESSAGES)
        try:
            self._serve(incoming, route, client)
        except Refusal as refusal:
            if not self._books.closed.is_set():
                self._books.recorder.refusal(str(refusal))
            _decline(client, wire, refusal.status, str(refusal))
        except Spent as spent:
            self._hooks.end(spent.ending)
            _decline(client, wire, 402, f"The run's budget is spent: {spent}.")
        except Outage as outage:
            self._meet_outage(outage, wire, client)
        except Exception as error:
            if not self._books.closed.is_set():
                traceback.print_tb(error.__traceback__)
            _decline(client, wire, 400, f"The gateway failed on this ({type(error).__name__}).")

    def _meet_outage(self, outage: Outage, wire: Format, client: Client) -> None:
        if self._provider_is_up():
            _decline(client, wire, 400, f"The provider fails only on this request: {outage}.")
        else:
            self._hooks.end(_outage(str(outage)))
            _decline(client, wire, 424, f"The model provider is out of reach: {outage}.")

    def _provider_is_up(self) -> bool:
        """By the route that has served the run, since an agent could pick one that never works."""
        wire = self._books.outages.answered_on or self._last_asked
        if self._books.closed.is_set() or not self._probe.is_answered(wire):
            return False
        self._books.outages.succeeded(wire)
        self._books.recorder.note("The provider answers a plain request, so this is no outage.")
        return True

    def _serve(self, incoming: Incoming, route: str, client: Client) -> None:
        token = self._token_of(incoming.headers)
        if (incoming.method, route) == ("GET", "/models"):
            model = {"id": self._terms.model, "object": "model", "type": "model"}
            client.answer(200, {"object": "list", "data": [model], "has_more": False})
            return
        if incoming.method != "POST" or route not in (*ROUTES, _COUNT_TOKENS):
            known = ", ".join(f"/v1{path}" for path in ROUTES)
            raise Refusal(404, f"{incoming.path!r:.80} is not served. POST to one of {known}.")
        wire = ROUTES.get(route, MESSAGES)
        provider = self.providers.get(wire.vendor)
        if provider is None:
            raise Refusal(403, f"This run was started without {wire.vendor.upper()}_API_KEY.")
        body = policy.parse(incoming.body)
        policy.check(body, self._terms.model, self._terms.web)
        if route == _COUNT_TOKENS:
            self._count_tokens(incoming, provider, body, client)
            return
        with self._books.meter.admit(body, len(incoming.body)):
            if not client.gone:
                self._exchange(incoming, wire, provider, body, client, token == self.token)

    def _token_of(self, headers: Mapping[str, str]) -> str:
        for name in ("x-api-key", "authorization"):
            given = headers.get(name, "").removeprefix("Bearer ").encode()
            for token in (self.token, self.worker_token):
                if secrets.compare_digest(given, token.encode()):
                    return token
        raise Refusal(
            401, "Send this run's token, which ANTHROPIC_API_KEY and OPENAI_API_KEY hold."
        )

    def _exchange(
        self,
        incoming: Incoming,
        wire: Format,
        provider: Provider,
        body: Record,
        client: Client,
        with_tools: bool,
    ) -> None:
        given = body.get(wire.conversation)
        turns = [{"role": "user", "content": given}] if isinstance(given, str) else given
        turns = loose.records(turns)
        told, notices = self._notices.add(wire, turns, bool(body.get("tools")))
        sent = body if told == turns else {**body, wire.conversation: told}
        hide_usage = False
        if wire is CHAT and body.get("stream"):
            options = loose.record(body.get("stream_options"))
            hide_usage = not options.get("include_usage")
            sent = {**sent, "stream_options": {**options, "include_usage": True}}
        request = self._request(incoming, provider, wire.path, sent)
        self._last_asked = wire
        asked = Asked(wire, sent, turns, notices, with_tools)
        exchange = Exchange(self._books, asked, provider, client, hide_usage)
        self._live.add(exchange)
        try:
            exchange.run(request)
        finally:
            self._live.remove(exchange)

    def _count_tokens(
        self, incoming: Incoming, provider: Provider, body: Record, client: Client
    ) -> None:
        """It is free, and only the number comes back."""
        request = self._request(incoming, provider, f"/v1{_COUNT_TOKENS}", body)
        try:
            counted = loose.record(loose.parsed(self._books.http.send(request).text))
        except httpx.HTTPError:
            counted = {}
        if (tokens := loose.integer(counted.get("input_tokens"))) is None:
            client.answer(400, MESSAGES.error(400, "The provider did not count the tokens."))
        else:
            client.answer(200, {"input_tokens": tokens})

    def _request(
        self, incoming: Incoming, provider: Provider, path: str, body: Record
    ) -> httpx.Request:
        headers = {name: incoming.headers[name] for name in _PASSED_HEADERS & set(incoming.headers)}
        if not all(value.isascii() and value.isprintable() for value in headers.values()):
            raise Refusal(400, "A header holds a character that is not printable ASCII.")
        query = "?beta=true" if incoming.query == "beta=true" else ""
        return self._post(provider, path + query, headers, body)

    def _own_request(self, wire: Format, body: Record) -> httpx.Request:
        return self._post(self.providers[wire.vendor], wire.path, {}, body)

    def _post(
        self, provider: Provider, path: str, headers: dict[str, str], body: Record
    ) -> httpx.Request:
        if provider.vendor == "anthropic":
            headers.setdefault("anthropic-version", "2023-06-01")
        headers |= {"content-type": "application/json", **provider.credentials}
        url = provider.url + path
        # Written afresh, so that the provider cannot read it otherwise than it was checked.
        return self._books.http.build_request("POST", url, headers=headers, content=to_json(body))


def _outage(reason: str) -> Ending:
    return Ending(owner="infrastructure", reason=f"the model provider failed: {reason}")


def _decline(client: Client, wire: Format, status: int, message: str) -> None:
    if client.streaming:
        client.stream(sse.frame(wire.broken(message)))
    else:
        client.answer(status, wire.error(status, message))
