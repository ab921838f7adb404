"""Budgets, and a provider that fails."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from runner.worker.gateway.prices import Counts, Price, find_price
from tasks.errors import BadInput
from tests.rigs.gateway import PATHS, body, gateway_rig, streamed_events
from tests.rigs.model_server import KEY, Failure, Reply

every_route = pytest.mark.parametrize("route", PATHS)
PRICE = Price(input=1000, output=1000)


@pytest.mark.parametrize("at_once", [1, 12])
@pytest.mark.parametrize("limit", [{"tokens": 25_000}, {"cost": 25.0}])
def test_a_budget_is_passed_by_one_request_at_most(tmp_path, limit, at_once):
    reply = Reply("More", input_tokens=9_000, output_tokens=1_000, pause=lambda: time.sleep(0.02))
    pool = ThreadPoolExecutor(at_once)
    with gateway_rig(tmp_path, [reply], price=PRICE, **limit) as rig, pool:
        answers = list(pool.map(lambda _: rig.ask("messages", stream=True), range(12)))
    assert sorted(answer.status_code for answer in answers) == [200] * 3 + [402] * 9
    assert (rig.server.count, rig.budget.tokens_used) == (3, 30_000)
    assert {ending.owner for ending in rig.endings} == {"budget"}


def test_requests_run_side_by_side_while_the_budget_has_room(tmp_path):
    together = threading.Barrier(4, timeout=30)
    script = [Reply("Alone"), Reply("Together", pause=together.wait)]
    with gateway_rig(tmp_path, script, tokens=100_000) as rig, ThreadPoolExecutor(4) as pool:
        rig.ask("chat")
        answers = list(pool.map(lambda _: rig.ask("chat"), range(4)))
    assert [answer.status_code for answer in answers] == [200] * 4
    assert not together.broken


@every_route
def test_a_client_that_hangs_up_is_charged_in_full(tmp_path, route):
    hung_up = threading.Event()
    script = [Reply("Long", output_tokens=5_000, pause=hung_up.wait), Reply("Next")]
    with gateway_rig(tmp_path, script, tokens=10_000) as rig:
        with rig.http.stream("POST", PATHS[route], json=body(route, stream=True)):
            pass
        hung_up.set()
        rig.ask(route)
    assert [usage.tokens for usage in rig.of("usage")] == [5_100, 120]


def test_a_request_in_flight_when_the_run_ends_is_charged(tmp_path):
    ended = threading.Event()
    with gateway_rig(tmp_path, [Reply("Slow", input_tokens=7_000, pause=ended.wait)]) as rig:
        request = rig.http.build_request("POST", "/v1/messages", json=body("messages", stream=True))
        rig.http.send(request, stream=True)
    ended.set()
    assert [usage.input_tokens for usage in rig.of("usage")] == [7_000]


@every_route
def test_errors_and_early_breaks_are_ridden_out_unseen(tmp_path, route):
    script = [Failure(429), Reply("Lost", fail_after=1), Reply("Lost", break_after=1), Reply("Yes")]
    with gateway_rig(tmp_path, script) as rig:
        answer = rig.ask(route, stream=True)
        clean = rig.ask(route, stream=True)
    kinds = [[event.get("type") for event in streamed_events(a)] for a in (answer, clean)]
    assert kinds[0] == kinds[1]
    assert [event.text for event in rig.of("message") if event.role == "agent"] == ["Yes", "Yes"]
    waited = sum(usage.waited for usage in rig.of("usage"))
    assert waited >= 0.8 * (0.1 + 0.2 + 0.4)
    assert rig.budget.seconds == pytest.approx(3600 + waited)
    assert (rig.endings, rig.gateway.trouble()) == ([], None)


@every_route
def test_a_stream_that_breaks_midway_ends_in_an_error_to_retry_on(tmp_path, route):
    script = [Reply("Half of it", break_after=4 if route != "chat" else 2), Reply("Whole")]
    with gateway_rig(tmp_path, script) as rig:
        broken = rig.ask(route, stream=True)
        assert rig.ask(route, stream=True).status_code == 200
        assert rig.gateway.trouble() is None
    assert "Send the request again" in str(streamed_events(broken)[-1])
    assert [usage.tokens > 0 for usage in rig.of("usage")] == [True, True]
    assert [event.text for event in rig.of("message") if event.role == "user"] == ["Hello"]


def test_an_outage_is_the_infrastructures_and_only_so_much_time_comes_back(tmp_path):
    with gateway_rig(tmp_path, [Failure(503, "Down")], patience=0.3, give_back=0.1) as rig:
        assert rig.ask("chat").status_code == 424
    [ending] = rig.endings
    assert ending.owner == "infrastructure"
    assert "HTTP 503 (Down)" in ending.reason
    assert rig.budget.seconds == pytest.approx(3600.1)
    assert sum(usage.waited for usage in rig.of("usage")) > 0.1
    assert rig.budget.tokens_used == 0


@pytest.mark.parametrize(
    ("route", "status"),
    [("messages", 500), ("chat", 429), ("responses", 401), ("chat", 402), ("responses", 404)],
)
def test_a_failure_that_only_the_agents_request_meets_is_no_outage(tmp_path, route, status):
    def answer(request):
        return Failure(status) if "poison" in request.text else Reply("OK")

    with gateway_rig(tmp_path, answer, patience=0.05) as rig:
        assert {rig.ask(route, "poison").status_code for _ in range(2)} <= {400, 404}
        assert (rig.endings, rig.gateway.trouble(), rig.budget.tokens_used) == ([], None, 0)
    assert sum("poison" not in request.text for request in rig.server.requests) == 1


@pytest.mark.parametrize(("then", "owner"), [(Reply("OK"), None), (Failure(503), "infrastructure")])
def test_giving_up_is_the_infrastructures_only_if_the_provider_is_down(tmp_path, then, owner):
    with gateway_rig(tmp_path, [Reply("Half of it", break_after=2), then]) as rig:
        rig.ask("chat", stream=True)
        ending = rig.gateway.trouble()
    assert (ending and ending.owner) == owner


def test_turning_to_a_provider_that_refuses_the_key_is_no_outage(tmp_path):
    with gateway_rig(tmp_path, [Reply("Hi")], variables={"OPENAI_API_KEY": "sk-bad"}) as rig:
        assert [rig.ask(route).status_code for route in ("messages", "chat")] == [200, 400]
    assert rig.endings == []


def test_a_refused_key_ends_the_run_and_is_not_quoted(tmp_path):
    wrong = {"OPENAI_API_KEY": "sk-bad"}
    with gateway_rig(tmp_path, [Reply("Hi")], variables=wrong) as rig:
        answer = rig.ask("chat")
    assert "refused the key" in rig.endings[0].reason
    assert "sk-bad" not in answer.text + str(rig.events) + str(rig.endings)


def test_a_404_is_an_outage_only_until_the_provider_has_answered(tmp_path):
    unknown = Failure(404, f"No model for {KEY}")
    with gateway_rig(tmp_path, [unknown, unknown, Reply("Hi"), Failure(404)]) as rig:
        statuses = [rig.ask("messages").status_code for _ in range(3)]
    assert statuses == [424, 200, 404]
    [ending] = rig.endings
    assert "No model for [key removed]" in ending.reason


def test_prices_come_from_the_settings_then_the_table_or_are_unknown(home):
    home.settings.write_text('[prices."gpt-5"]\ninput = 2\noutput = 4\n')
    assert find_price("gpt-5", home.settings).of(Counts(10**6, 10**6, 10**6)) == 8
    assert find_price("no-such-model", home.settings) is None
    listed = find_price("claude-sonnet-4-5", home.settings)
    cached = Counts(1000, 1000, cache_read=1000, cache_write=3000, cache_write_1h=1000)
    assert listed.of(cached) == pytest.approx((3 + 15 + 0.3 + 2 * 3.75 + 6) / 1000)
    assert listed.of(Counts(input=10**6)) == 6
    home.settings.write_text("[prices.mine]\ninput = -1\n")
    with pytest.raises(BadInput, match=r"mine\.output is missing"):
        find_price("mine", home.settings)
