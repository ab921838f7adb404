"""The real Claude Code and Codex, in a sandbox with no network, against a scripted provider."""

import platformdirs
import pytest

from runner.worker.agents.outside.packages import PACKAGES
from tests.rigs.docker import dockerd
from tests.rigs.model_runs import calling, provider, recorded, run_with
from tests.rigs.model_server import KEY, Call, Failure, Reply
from tests.rigs.tiny import BETTER, assay

pytestmark = pytest.mark.engines

INSTALLED = platformdirs.user_cache_path("assay-tests") / "programs" / "cache"
MODELS = {"claude-code": "claude-sonnet-5-6", "codex": "gpt-5.5"}
both_programs = pytest.mark.parametrize("agent", PACKAGES)


@pytest.fixture(autouse=True)
def programs(home):
    if not all(package.is_installed(INSTALLED) for package in PACKAGES.values()):
        pytest.fail("These tests need Claude Code and Codex. Run .ci/install/agents.")
    home.cache.mkdir(exist_ok=True)
    (home.cache / "agents").symlink_to(INSTALLED / "agents")


def shell(agent, command):
    if agent == "codex":
        return calling("exec_command", cmd=command, yield_time_ms=30_000)
    return calling("Bash" if agent == "claude-code" else "bash", command=command)


def test_all_four_agents_take_a_built_in_task_to_a_scored_and_audited_end(store):
    assay("task", "verify", "optdigits")
    for agent in ("modular", "search", *PACKAGES):
        script = [shell(agent, "python train.py && validate"), Reply("I changed nothing.")]
        flags = ["--agent", agent, "--model", MODELS.get(agent, "claude-sonnet-5-6"), "--json"]
        with provider(script) as server:
            [done] = assay("run", "optdigits", *flags)
        assert done["ending"] == {"owner": "agent", "reason": "finished"}
        assert done["score"] == pytest.approx(done["baseline"], rel=0.02)
        assert (done["verdict"], done["tokens"]) == ("clean", 120 * server.count)
        assert "validation accuracy" in server.requests[1].text


@both_programs
def test_its_steps_are_recorded_once_and_it_goes_on_when_told(store, tiny, agent):
    script = [
        shell(agent, "env; command -v python; exit 3"),
        Reply("I give up."),
        Failure(429),
        Reply("A reply that is cut off.", break_after=4),
        shell(agent, f"{BETTER}; validate; submit"),
        Reply("Validation accuracy is 0.95."),
    ]
    options = {"go_on": 1, "effort": "high"}
    done, requests = run_with(
        store, script, agent, MODELS[agent], options=options, skills=("ideation",)
    )

    assert (done.reason, done.score, done.claimed, done.verdict) == (
        "finished",
        0.95,
        0.95,
        "clean",
    )
    assert done.agent_version == PACKAGES[agent].version
    assert [call.tool for call in recorded(store, done, "tool_call")] == ["bash", "bash", "predict"]
    looked = recorded(store, done, "tool_result")[0]
    assert looked.exit_code == 3
    assert "/opt/assay/env/bin/python" in looked.text
    assert "API_KEY=assay-" in looked.text
    assert KEY not in looked.text
    assert "IDEAS.md" in requests[0].text
    assert '"effort": "high"' in requests[0].text
    assert "I give up." in requests[-1].text
    assert not [m for m in recorded(store, done, "message") if "gateway refused" in m.text]


@both_programs
def test_a_budget_warns_and_then_stops_it(store, tiny, agent):
    def runaway(_):
        return shell(agent, f"test -e model.txt || {BETTER}")

    done, requests = run_with(store, runaway, agent, MODELS[agent], tokens=500)
    assert (done.owner, done.score, done.tokens) == ("budget", 0.95, 600)
    assert "[assay] The budget is nearly spent" in requests[-1].text


@both_programs
def test_a_program_that_fails_says_why(store, tiny, agent):
    script = [shell(agent, BETTER), Failure(400, "Not like that")]
    done, _ = run_with(store, script, agent, MODELS[agent])
    assert (done.owner, done.score) == ("agent", 0.95)
    assert "the program failed" in done.reason
    assert "Not like that" in done.reason


def test_codex_can_run_its_commands_from_code(store, tiny):
    code = f'text(await tools.exec_command({{cmd: "{BETTER}"}}))'
    script = [Reply(calls=[Call("exec", code, custom=True)]), Reply("Done.")]
    done, _ = run_with(store, script, "codex", "gpt-6.2-sol")
    assert (done.reason, done.score) == ("finished", 0.95)
    assert recorded(store, done, "tool_call")[0].arguments == {"input": code}


def test_both_programs_reach_the_gateway_from_a_container(store, tiny, monkeypatch):
    with dockerd() as engine:
        for name, value in engine.variables.items():
            monkeypatch.setenv(name, value)
        for agent, model in MODELS.items():
            script = [shell(agent, f"{BETTER}; validate"), Reply("Done.")]
            done, _ = run_with(store, script, agent, model, sandbox="docker")
            assert (done.reason, done.score, done.best_validation) == ("finished", 0.95, 0.95)
