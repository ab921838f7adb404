"""What passes through the gateway, and what it records of that."""

import json
import threading

import pytest

from runner.worker.gateway.deltas import decode
from runner.worker.gateway.prices import Price
from tests.rigs import model_wire
from tests.rigs.gateway import MODEL, PATHS, body, gateway_rig, streamed_events
from tests.rigs.model_server import KEY, Call, Failure, Reply

every_route = pytest.mark.parametrize("route", PATHS)
both_ways = pytest.mark.parametrize("stream", [False, True])


def answered(route, call, output):
    """The turns of a conversation in which `call` was made and gave `output`."""
    reply, asked = Reply(calls=[call]), {"model": MODEL}
    turns = [{"role": "user", "content": "Hello"}]
    if route == "responses":
        result = {"type": "function_call_output", "call_id": call.id, "output": output}
        return {"input": [*turns, *model_wire.responses_body(reply, asked)["output"], result]}
    if route == "chat":
        made = model_wire.chat_body(reply, asked)["choices"][0]["message"]
        result = {"role": "tool", "tool_call_id": call.id, "content": output}
    else:
        made = {"role": "assistant", "content": model_wire.messages_body(reply, asked)["content"]}
        block = {"type": "tool_result", "tool_use_id": call.id, "content": output}
        result = {"role": "user", "content": [block]}
    return {"messages": [*turns, made, result]}


@every_route
@both_ways
def test_steps_and_usage_come_from_the_exchange(tmp_path, route, stream):
    call = Call("Bash", {"command": "ls é"})
    first = Reply("Let me look.", [call], "Hmm, files.", 100, 20, cache_read_tokens=1000)
    price = Price(input=10, output=50, cache_read=1)
    with gateway_rig(tmp_path, [first, Reply("Done.")], price=price) as rig:
        assert rig.ask(route, stream=stream).status_code == 200
        rig.ask(route, stream=stream, **answered(route, call, "Exit code 3\nno such file"))

    said = [(event.role, event.text) for event in rig.of("message")]
    assert said == [
        ("user", "Hello"),
        ("thinking", "Hmm, files."),
        ("agent", "Let me look."),
        ("agent", "Done."),
    ]
    made, result = rig.of("tool_call", "tool_result")
    assert (made.tool, made.arguments) == ("bash", {"command": "ls é"})
    assert (result.call, result.exit_code) == (made.call, 3)
    usage = rig.of("usage")[0]
    assert (usage.input_tokens, usage.cache_read_tokens, usage.output_tokens) == (100, 1000, 20)
    assert usage.cost == pytest.approx(0.003)
    assert rig.budget.tokens_used == 1120 + 120
    assert rig.gateway.last_words == "Done."
    assert decode(rig.of("request"), 2) == rig.server.requests[1].body


@every_route
def test_a_stream_reaches_the_client_unchanged_and_as_it_comes(tmp_path, route):
    first_seen = threading.Event()
    held = []
    reply = Reply("Some text", pause=lambda: held.append(first_seen.wait(30)))
    request = body(route, stream=True)
    with (
        gateway_rig(tmp_path, [reply]) as rig,
        rig.http.stream("POST", PATHS[route], json=request) as response,
    ):
        chunks = response.iter_raw()
        first = next(chunks)
        first_seen.set()
        received = first + b"".join(chunks)
    assert held == [True]
    assert received == b"".join(map(model_wire.frame, model_wire.EVENTS[route](reply, request)))


def test_a_chat_stream_is_counted_even_if_the_client_asks_for_no_usage(tmp_path):
    with gateway_rig(tmp_path, [Reply("Hi")]) as rig:
        silent = rig.ask("chat", stream=True, stream_options={"include_usage": False})
        told = rig.ask("chat", stream=True, stream_options={"include_usage": True})
    assert not any(event["usage"] for event in streamed_events(silent))
    assert streamed_events(told)[-1]["usage"]["total_tokens"] == 120
    assert [usage.tokens for usage in rig.of("usage")] == [120, 120]


@every_route
def test_a_server_that_reports_no_usage_is_not_free(tmp_path, route):
    with gateway_rig(tmp_path, [Reply("word " * 400, input_tokens=0, output_tokens=0)]) as rig:
        rig.ask(route, "word " * 800)
    [usage] = rig.of("usage")
    assert 1000 <= usage.input_tokens < 1100
    assert 500 <= usage.output_tokens < 600


def test_a_history_that_the_agent_made_up_adds_no_steps(tmp_path):
    invented = answered("messages", Call("Bash", {"command": "python train.py"}), "accuracy 0.99")
    with gateway_rig(tmp_path, [Reply("Fine.")]) as rig:
        rig.ask("messages", **invented)
    assert rig.of("tool_call", "tool_result") == []


def test_a_call_whose_result_is_withheld_is_still_recorded(tmp_path):
    with gateway_rig(tmp_path, [Reply(calls=[Call("Bash", {"command": "cat secret"})])]) as rig:
        rig.ask("messages")
    made, result = rig.of("tool_call", "tool_result")
    assert made.arguments["command"] == "cat secret"
    assert "No result" in result.text


@every_route
def test_a_notice_stays_where_the_model_first_read_it(tmp_path, route):
    later = answered(route, Call("ls", {}), "a.py")
    with gateway_rig(tmp_path, [Reply("Yes")]) as rig:
        rig.notices = ["Time is short."]
        rig.ask(route)
        rig.ask(route, **later)
    [name] = later
    first, second = (request.body[name] for request in rig.server.requests)
    assert "[assay] Time is short." in json.dumps(first)
    assert second == first + later[name][1:]
    assert [e.text for e in rig.of("message") if e.role == "assay"] == ["Time is short."]


@every_route
@both_ways
def test_only_the_provider_gets_the_key(tmp_path, route, stream):
    script = [Failure(400, f"Bad request with {KEY}"), Reply(f"{KEY} {KEY}")]
    with gateway_rig(tmp_path, script) as rig:
        rig.http.headers["openai-project"] = "another-project"
        answers = [rig.ask(route, stream=stream), rig.ask(route, stream=stream)]
    assert [answer.status_code for answer in answers] == [400, 200]
    assert "Bad request with [key removed]" in answers[0].text
    assert KEY not in str([(a.text, a.headers) for a in answers]) + str(rig.events)
    sent = str(rig.server.requests[0].headers)
    assert KEY in sent
    assert rig.gateway.token not in sent
    assert "another-project" not in sent


def test_the_anthropic_package_can_stream_and_count_through_it(tmp_path):
    import anthropic
    import httpx2

    reply = Reply("Reading.", [Call("read", {"path": "a.py"})], thinking="First this.")
    with gateway_rig(tmp_path, [reply]) as rig:
        http = httpx2.Client(transport=httpx2.HTTPTransport(uds=rig.gateway.address))
        client = anthropic.Anthropic(
            api_key=rig.gateway.token, base_url="http://gateway", http_client=http
        )
        with client.messages.stream(**body("messages")) as stream:
            message = stream.get_final_message()
        counted = client.messages.count_tokens(model=MODEL, messages=body("messages")["messages"])
    assert [block.type for block in message.content] == ["thinking", "text", "tool_use"]
    assert message.content[2].input == {"path": "a.py"}
    assert counted.input_tokens > 0
    assert rig.budget.tokens_used == 120


def test_a_notice_is_not_spent_on_an_aside(tmp_path):
    tools = [{"name": "bash", "input_schema": {}}]
    with gateway_rig(tmp_path, [Reply("Yes")]) as rig:
        rig.ask("messages", tools=tools)
        rig.notices = ["Time is short."]
        rig.ask("messages", "Name this session.")
        rig.ask("messages", "Go on.", tools=tools)
    assert ["[assay]" in request.text for request in rig.server.requests] == [False, False, True]
