"""What the gateway refuses."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner import journal
from runner.worker.gateway import policy
from runner.worker.gateway.formats import ROUTES
from runner.worker.gateway.listener import BODY_LIMIT
from tests.rigs.gateway import MODEL, body, gateway_rig
from tests.rigs.model_server import KEY, Call, Reply

LINK = "https://example.invalid/labels"
FETCH = {"type": "web_fetch_20260318", "name": "web_fetch"}
BY_URL = {"type": "document", "source": {"type": "url", "url": LINK}}


def saying(*blocks, field="messages"):
    return {field: [{"role": "user", "content": list(blocks)}]}


WAYS_OUT = [
    {"tools": [{"type": "web_search_20250305", "name": "web_search"}]},
    {"tools": [FETCH]},
    {"tools": [{"type": "code_execution_20260521", "name": "code_execution"}]},
    {"tools": [{"type": "a_tool_of_next_year"}]},
    {"tools": [{"type": "mcp", "server_url": LINK}]},
    {"tools": [{"type": "code_interpreter"}]},
    {"tools": [{"type": "shell", "environment": {"type": "container_auto"}}]},
    {"tools": [{"type": "namespace", "name": "n", "tools": [{"type": "web_search"}]}]},
    {"input": [{"type": "additional_tools", "tools": [{"type": "web_search"}]}]},
    saying({"type": "tool_addition", "tool": {"type": "tool_definition", "definition": FETCH}}),
    {"mcp_servers": [{"type": "url", "url": LINK, "name": "n"}]},
    {"web_search_options": {}},
    {"prompt": {"id": "stored"}},
    saying(BY_URL),
    saying({"type": "tool_result", "tool_use_id": "1", "content": [BY_URL]}),
    saying({"type": "image_url", "image_url": {"url": LINK}}),
    saying({"type": "file", "file": {"file_data": LINK}}),
    saying({"type": "input_image", "image_url": LINK}, field="input"),
    saying({"type": "input_file", "file_url": LINK}, field="input"),
    saying({"type": "input_file", "file_id": "file-1"}, field="input"),
]
HARMLESS = [
    {"tools": [{"name": "web_search", "input_schema": {"properties": {"image_url": {}}}}]},
    {"tools": [{"type": "bash_20250124", "name": "bash"}, {"type": "local_shell"}]},
    {"tools": [{"type": "function", "function": {"name": "f", "parameters": {"type": "url"}}}]},
    saying({"type": "text", "text": LINK}),
    saying({"type": "tool_use", "id": "1", "name": "f", "input": {"image_url": LINK}}),
    saying({"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}),
]


@pytest.mark.parametrize("fields", WAYS_OUT)
def test_ways_to_the_web_need_the_tasks_leave(fields):
    policy.check({"model": MODEL, **fields}, MODEL, web=True)
    with pytest.raises(policy.Refusal, match="does not allow the web"):
        policy.check({"model": MODEL, **fields}, MODEL, web=False)


@pytest.mark.parametrize("fields", HARMLESS)
def test_the_agents_own_tools_and_words_pass(fields):
    assert policy.check({"model": MODEL, **fields}, MODEL, web=False) is None


@pytest.mark.parametrize(
    "fields",
    [
        {"model": "another"},
        {"model": None},
        {"Model": "another"},
        {"fallbacks": "default"},
        {"models": ["another"]},
        {"tools": [{"type": "advisor_20260301", "model": "another"}]},
        {"speed": "fast"},
        {"background": True},
    ],
)
def test_a_run_is_held_to_its_model_even_with_the_web(fields):
    with pytest.raises(policy.Refusal):
        policy.check({"model": MODEL, **fields}, MODEL, web=True)


def test_nothing_that_is_refused_reaches_the_provider(tmp_path):
    twice = json.dumps(body("chat"))[:-1] + ', "model": "another"}'
    with gateway_rig(tmp_path, [Reply("Hi")]) as rig:
        post = rig.http.post
        answers = [
            rig.ask("messages", tools=[FETCH]),
            post("/v1/messages/count_tokens", json=body("messages", **saying(BY_URL))),
            post("/v1/chat/completions", content=twice),
            post("/v1/files", json=body("chat")),
            post("/v1/messages/batches", json=body("messages")),
            rig.http.get("/v1/responses"),
            post("/v1/messages", json=body("messages"), headers={"authorization": KEY}),
            post("/v1/messages", content=b"[" * 100_000),
            post("/v1/messages", content=b"[]"),
        ]
        models = rig.http.get("/v1/models").json()["data"]
    assert [a.status_code for a in answers] == [403, 403, 403, 404, 404, 404, 401, 400, 400]
    assert all(answer.json()["error"]["message"] for answer in answers)
    assert [model["id"] for model in models] == [MODEL]
    assert rig.server.requests == []
    assert len(rig.of("message")) == len(answers)


def test_a_body_over_the_limit_is_refused_unread(tmp_path):
    from runner import sockets

    with gateway_rig(tmp_path, [Reply("Hi")]), sockets.connect(tmp_path / "g.sock") as client:
        client.sendall(
            b"POST /v1/messages HTTP/1.1\r\ncontent-length: %d\r\n\r\n" % (BODY_LIMIT + 1)
        )
        assert client.recv(100).startswith(b"HTTP/1.1 413")


def test_a_body_may_come_in_chunks(tmp_path):
    data = json.dumps(body("chat")).encode()
    with gateway_rig(tmp_path, [Reply("Hi")]) as rig:
        answer = rig.http.post("/chat/completions", content=iter([data[:9], data[9:]]))
    assert answer.json()["choices"][0]["message"]["content"] == "Hi"


def test_odd_json_leaves_a_journal_that_can_be_read(tmp_path):
    deep = '{"a":' * 400 + '"\\ud800"' + "}" * 400
    nested = json.loads("[" * 197 + "]" * 197)
    with gateway_rig(tmp_path, [Reply(calls=[Call("f", deep), Call("g", '{"a": NaN}')])]) as rig:
        assert rig.ask("chat", metadata=nested).status_code == 200
    writer = journal.Journal(tmp_path / "journal")
    for event in rig.events:
        writer.append(event)
    assert len(list(journal.read(tmp_path / "journal"))) == len(rig.events) > 5


NAMES = st.sampled_from(
    [
        "type",
        "role",
        "content",
        "text",
        "tools",
        "input",
        "output",
        "messages",
        "choices",
        "message",
        "delta",
        "index",
        "usage",
        "tool_calls",
        "function",
        "arguments",
        "item",
        "response",
        "content_block",
        "image_url",
        "error",
        "speed",
    ]
)
KINDS = st.sampled_from(
    [
        "assistant",
        "user",
        "tool",
        "tool_use",
        "tool_result",
        "function_call",
        "message_start",
        "message_delta",
        "content_block_start",
        "content_block_delta",
        "response.output_item.done",
        "error",
        "shell",
    ]
)
VALUES = st.recursive(
    st.none() | st.integers(-2, 2) | KINDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=4),
    max_leaves=12,
)


@given(st.lists(st.dictionaries(NAMES, VALUES, max_size=5), max_size=4))
def test_json_of_any_shape_is_read_or_refused(records):
    for wire in ROUTES.values():
        assembler = wire.assembler()
        for record in records:
            assembler.add(json.dumps(record))
        for record in [*records, assembler.body]:
            assert wire.counts(record).total >= 0
            assert all(isinstance(wire.steps(t), list) for t in [record, *wire.replied(record)])
    for record in records:
        try:
            policy.check({**record, "model": MODEL}, MODEL, web=False)
        except policy.Refusal as refusal:
            assert refusal.status in (400, 403)
