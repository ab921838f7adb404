import pytest
from pydantic import BaseModel

from audit.model import ModelFailure, ask, total_cost
from runner.judge import configured_judge, required_judge
from tasks.errors import BadInput
from tests.rigs.judge_server import JudgeServer, Reply


class Colour(BaseModel):
    name: str


@pytest.fixture
def server():
    with JudgeServer({"name": "blue"}) as server:
        yield server


def test_an_answer_is_parsed_priced_and_cached(server, tmp_path):
    model = server.model(cache=tmp_path)
    first = ask(model, "system", "sky? \ud800", Colour)
    assert (first.value.name, first.cost) == ("blue", pytest.approx(0.0045))
    assert server.requests[0].shape == "Colour"
    again = ask(model, "system", "sky? \ud800", Colour)
    assert (again.value, again.cost, len(server.requests)) == (first.value, 0.0, 1)
    ask(model, "system", "sea?", Colour)
    assert len(server.requests) == 2


def test_a_damaged_cache_file_is_asked_for_again(server, tmp_path):
    ask(server.model(cache=tmp_path), "system", "sky?", Colour)
    next(tmp_path.iterdir()).write_text("{")
    assert ask(server.model(cache=tmp_path), "system", "sky?", Colour).value.name == "blue"


def test_an_unknown_price_is_not_zero(server):
    assert ask(server.model("house-model"), "system", "sky?", Colour).cost is None
    assert total_cost([1.0, None]) is None


@pytest.mark.parametrize(
    ("reply", "settings", "kind"),
    [
        (Reply(stop_reason="refusal"), {}, "refusal"),
        (Reply('{"name": "blue"}', stop_reason="max_tokens"), {}, "truncated"),
        (Reply("blue"), {}, "bad_answer"),
        (Reply('{"shade": 3}'), {}, "bad_answer"),
        (Reply("overloaded", status=529), {}, "provider"),
        (Reply(hang=True), {"timeout": 0.1}, "timeout"),
        (None, {"api_key": "wrong"}, "provider"),
        (None, {"api_key": None}, "no_key"),
    ],
)
def test_each_failure_is_named_and_never_cached(server, tmp_path, reply, settings, kind):
    server.answer = reply
    with pytest.raises(ModelFailure) as failure:
        ask(server.model(cache=tmp_path, **settings), "system", "sky?", Colour)
    assert failure.value.kind == kind
    assert not list(tmp_path.iterdir())


def test_a_rate_limit_is_retried(server):
    replies = iter([Reply(status=429), {"name": "grey"}])
    server.answer = lambda _: next(replies)
    assert ask(server.model(retries=1), "system", "sky?", Colour).value.name == "grey"


def test_the_judge_comes_from_the_variables_given_or_the_settings(home, server):
    assert configured_judge(home, {"ANTHROPIC_API_KEY": "k"}) is None
    with pytest.raises(BadInput, match="ASSAY_JUDGE_MODEL"):
        required_judge(home, {})
    home.settings.write_text('[judge]\nmodel = "from-file"\ntimeout = "2m"\n')
    assert configured_judge(home, {}).name == "from-file"
    judge = configured_judge(home, server.variables)
    assert (judge.timeout, "dummy" in repr(judge)) == (120, False)
    assert ask(judge, "system", "sky?", Colour).value.name == "blue"
