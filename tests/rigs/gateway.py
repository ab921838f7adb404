"""A gateway in this process, between a scripted provider and a plain HTTP client."""

import json
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx

from runner.worker.budget import Budget
from runner.worker.gateway.server import Gateway
from runner.worker.gateway.terms import Hooks, Terms
from tests.rigs.model_server import ModelServer

MODEL = "a-model"
PATHS = {"messages": "/v1/messages", "chat": "/v1/chat/completions", "responses": "/v1/responses"}


def body(route, text="Hello", **more):
    turns = [{"role": "user", "content": text}]
    if route == "responses":
        return {"model": MODEL, "input": turns, **more}
    return {"model": MODEL, "max_tokens": 50, "messages": turns, **more}


def streamed_events(response):
    data = [line[6:] for line in response.text.splitlines() if line.startswith("data: ")]
    return [json.loads(item) for item in data if item != "[DONE]"]


@dataclass
class Rig:
    server: ModelServer
    budget: Budget
    gateway: Gateway = None
    http: httpx.Client = None
    events: list = field(default_factory=list)
    endings: list = field(default_factory=list)
    notices: list = field(default_factory=list)

    def ask(self, route, text="Hello", **more):
        return self.http.post(PATHS[route], json=body(route, text, **more))

    def of(self, *types):
        return [event for event in self.events if event.type in types]

    def take_notices(self):
        taken, self.notices = self.notices, []
        return taken


@contextmanager
def gateway_rig(folder, script, tokens=None, cost=None, variables=(), **terms):
    with ModelServer(script) as server:
        rig = Rig(server, Budget(3600, tokens, cost))
        hooks = Hooks(rig.events.append, rig.endings.append, rig.take_notices)
        variables = server.variables | dict(variables)
        rig.gateway = Gateway(
            folder / "g.sock", variables, Terms(MODEL, **terms), rig.budget, hooks
        )
        rig.http = httpx.Client(
            transport=httpx.HTTPTransport(uds=rig.gateway.address, verify=False),
            base_url="http://gateway",
            headers={"authorization": f"Bearer {rig.gateway.token}"},
            timeout=60,
            trust_env=False,
        )
        try:
            yield rig
        finally:
            rig.http.close()
            rig.gateway.close()
