"""Time to the first byte of a streamed reply: from inside a real run, and with no gateway."""

import json
import sys

from audit.events import WorkEnded
from runner.store import events, runs
from tests.benchmarks.measuring import (
    Figure,
    assay,
    medians,
    show_time,
    store_with_task,
    timed,
    until_scheduler_left,
)
from tests.rigs.model_server import ModelServer, Reply

CLIENT = """\
import http.client, json, os, statistics, sys, time

server = http.client.HTTPConnection(os.environ["ANTHROPIC_BASE_URL"].removeprefix("http://"))
headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "content-type": "application/json"}
turns, taken = [], []
for number in range(int(sys.argv[1])):
    turns.append({"role": "user", "content": f"epoch {number} loss 0.371 val 0.405\\n" * 64})
    body = json.dumps({"model": "a-model", "max_tokens": 50, "stream": True, "messages": turns})
    began = time.perf_counter()
    server.request("POST", "/v1/messages", body.encode(), headers)
    reply = server.getresponse()
    reply.read(1)
    taken.append(time.perf_counter() - began)
    assert reply.status == 200 and b"message_stop" in reply.read()
    turns.append({"role": "assistant", "content": "Go on."})
    time.sleep(0.01)
print(statistics.median(taken))
"""
GOAL = 0.005


def through_gateway(store, server, requests):
    asked = ["--command", f"python client.py {requests}", "--model", "a-model", "--json"]
    [shown] = json.loads(assay(store, "run", "tiny", *asked, variables=server.variables).output)
    until_scheduler_left(store)
    return float(events.latest(store, runs.get(store, shown["id"]), WorkEnded).message)


def direct(server, requests):
    ran = timed(sys.executable, "-c", CLIENT, str(requests), variables=server.variables)
    return float(ran.output)


def measure(quick):
    requests = 5 if quick else 100
    with (
        store_with_task(files={"repo/client.py": CLIENT, "repo/model.txt": "30"}) as store,
        ModelServer([Reply("Go on.")], keep_requests=False) as server,
    ):
        ours, theirs = medians(
            1 if quick else 3,
            lambda: through_gateway(store, server, requests),
            lambda: direct(server, requests),
        )
    measured = f"{show_time(ours)} against {show_time(theirs)}: {show_time(ours - theirs)} added"
    yield Figure("first byte", measured, f"under {show_time(GOAL)} added", ours - theirs < GOAL)
