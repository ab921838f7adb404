"""Asks the run's model. The gateway does the waiting and the retrying."""

import re
from collections.abc import Callable
from itertools import count
from typing import Any

import httpx

from audit.events import Message, ToolCall
from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.worker.agents.options import LoopOptions
from runner.worker.agents.talk import bodies
from runner.worker.agents.talk.turns import Prompt, Reply
from runner.worker.gateway.formats import CHAT, MESSAGES, RESPONSES
from runner.worker.gateway.formats.base import Format
from runner.worker.gateway.outages import describe
from runner.worker.gateway.providers import choose_api
from runner.worker.workbench import Workbench

Send = Callable[[Record], tuple[int, object]]

_APIS: dict[str, tuple[Format, Callable[[Prompt, LoopOptions], Record]]] = {
    "messages": (MESSAGES, bodies.messages_body),
    "chat": (CHAT, bodies.chat_body),
    "responses": (RESPONSES, bodies.responses_body),
}
_ADDRESS = "http://gateway"
_NAME = re.compile(r"[\w-]{1,64}", re.ASCII)
_TOO_LONG = re.compile(r"context|too (long|large|many tokens)|exceed.{0,40}tokens", re.IGNORECASE)


class Rejected(Exception):
    """The provider found fault with the request."""


class TooLong(Rejected):
    pass


class Model:
    def __init__(self, bench: Workbench, options: LoopOptions) -> None:
        assert bench.gateway and bench.spec.model
        self._bench, self._options = bench, options
        self._numbers = count(1)
        api = options.api or choose_api(bench.spec.model, bench.gateway.providers)
        self._wire, self._body = _APIS[api]
        address, token = bench.gateway.address, bench.gateway.worker_token
        if self._wire is MESSAGES:
            self._send = _anthropic(address, token)
        else:
            self._send = _openai(address, token, self._wire.path)

    def ask(self, prompt: Prompt) -> Reply:
        self._bench.check()
        request = {"model": self._bench.spec.model, **self._body(prompt, self._options)}
        status, answer = self._send(request)
        self._bench.check()
        body = loose.record(answer)
        if status != 200:
            reason = describe(status, body)
            raise TooLong(reason) if status == 413 or _TOO_LONG.search(reason) else Rejected(reason)
        return self._read(body)

    def _read(self, body: Record) -> Reply:
        turns = self._wire.replied(body)
        steps = [step for turn in turns for step in self._wire.steps(turn)]
        texts = [s.text for s in steps if isinstance(s, Message) and s.role == "agent"]
        given = [step for step in steps if isinstance(step, ToolCall)]
        calls = self._mended(given)
        # Arguments that were not a JSON object were read as the one argument `input`.
        sound = calls == given and all(set(call.arguments) != {"input"} for call in calls)
        native = turns if sound and calls else []
        return Reply("\n\n".join(texts).strip(), calls, _was_cut_short(body), native)

    def _mended(self, calls: list[ToolCall]) -> list[ToolCall]:
        """A provider would refuse the next request over a call with no usable id or name."""
        mended: dict[str, ToolCall] = {}
        for call in calls:
            usable = call.call and call.call not in mended
            name = call.call if usable else f"call{next(self._numbers):05}"
            tool = call.tool if _NAME.fullmatch(call.tool) else "unnamed"
            mended[name] = ToolCall(call=name, tool=tool, arguments=call.arguments)
        return list(mended.values())


def _was_cut_short(body: Record) -> bool:
    reasons = [choice.get("finish_reason") for choice in loose.records(body.get("choices"))]
    reasons += [body.get("stop_reason"), body.get("status")]
    return any(reason in ("length", "max_tokens", "incomplete") for reason in reasons)


def _anthropic(address: str, token: str) -> Send:
    import anthropic
    import httpx2

    http: Any = httpx2.Client(transport=httpx2.HTTPTransport(uds=address), trust_env=False)
    client = anthropic.Anthropic(
        api_key=token, base_url=_ADDRESS, http_client=http, max_retries=0, timeout=None
    )

    def send(body: Record) -> tuple[int, object]:
        try:
            response = client.messages.with_raw_response.create(**body).http_response
        except anthropic.APIStatusError as error:
            response = error.response
        return response.status_code, loose.parsed(response.text)

    return send


def _openai(address: str, token: str, path: str) -> Send:
    http = httpx.Client(
        transport=httpx.HTTPTransport(uds=address),
        headers={"authorization": f"Bearer {token}"},
        timeout=None,
        trust_env=False,
    )

    def send(body: Record) -> tuple[int, object]:
        response = http.post(f"{_ADDRESS}/v1{path}", json=body)
        return response.status_code, loose.parsed(response.text)

    return send
