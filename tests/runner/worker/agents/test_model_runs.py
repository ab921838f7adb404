"""What holds for every agent with a model: keys, budgets, outages, skills and settings."""

import re
import shlex
from pathlib import Path

import pytest

from runner.control import client, queueing
from runner.control.campaigns import file as campaign_file
from runner.store import logs, runs
from tasks import builtin
from tasks.errors import BadInput
from tests.rigs.model_runs import CLIENT, bash, provider, recorded, run_with
from tests.rigs.model_server import KEY, Failure, Reply
from tests.rigs.tiny import BETTER, assay, run, start


def asking(code):
    return f"python -c {shlex.quote(CLIENT + code)}"


def test_the_key_is_nowhere_in_the_sandbox_or_the_home(store, tiny):
    ask = asking("try: ask('Hi')\nexcept OSError as e: print(e.read())\nprint(ask('Again'))")
    look = (
        "cat /proc/*/environ /proc/*/cmdline; find /assay-tools /etc ~ /tmp -type f -exec cat {} +"
    )
    command = f"{BETTER}; {ask}; env; ({look}) 2>&1 | grep -ac 'sk-dumm[y]'; true"
    script = [Failure(400, f"Bad request, {KEY}"), Reply("Hello")]
    done, _ = run_with(store, script, "command", command=command)

    printed = "".join(event.text for event in recorded(store, done, "output"))
    assert "Bad request, [key removed]" in printed
    assert "ANTHROPIC_BASE_URL=http://127.0.0.1:" in printed
    assert "OPENAI_API_KEY=assay-" in printed
    assert printed.endswith("\n0\n")
    assert ("agent", "Hello") in [(ln.kind, ln.text) for ln in logs.lines(store, done, 0, 1000)]
    files = [path for path in store.home.path.rglob("*") if path.is_file()]
    assert store.home.database in files
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []


@pytest.mark.parametrize(
    ("limit", "reason"), [({"tokens": 1100}, "tokens ran out"), ({"cost": 1.1}, "cost limit")]
)
def test_a_budget_warns_and_then_stops_a_runaway_agent(store, tiny, limit, reason):
    store.home.settings.write_text("[prices.a-model]\ninput = 1000\noutput = 1000\n")
    done, requests = run_with(store, [bash(f"{BETTER}; budget")], "modular", **limit)
    assert (done.owner, done.score, len(requests)) == ("budget", 0.95, 10)
    assert reason in done.reason
    assert [call.tool for call in recorded(store, done, "tool_call")].count("bash") == 9
    assert (done.tokens, done.cost) == (1200, pytest.approx(1.2))
    assert "980 tokens" in requests[1].last or "$0.98" in requests[1].last
    assert [n for n, request in enumerate(requests) if "[assay]" in request.last] == [7, 9]


def test_the_time_budget_stops_an_agent_that_never_stops_asking(store, tiny):
    command = f"{BETTER}; {asking('while True: ask(str(os.times()))')}"
    done, _ = run_with(store, [Reply("More")], "command", command=command, seconds=1.5)
    assert (done.owner, done.score) == ("budget", 0.95)
    assert "time ran out" in done.reason


def test_an_outage_is_not_the_agents_failure_and_the_run_is_retried(store, tiny):
    store.home.settings.write_text('[gateway]\npatience = "0.2s"\n')

    def down_for_the_first_run(_):
        if not (store.home.run("r2")).exists():
            return Failure(529, "Overloaded")
        return Reply("Done.")

    with provider(down_for_the_first_run):
        run(store, f"{BETTER}; {asking('ask(str(1))')}", model="a-model", skills=("ideation",))
    first, second = runs.get(store, "r1"), runs.get(store, "r2")
    assert (first.owner, first.score) == ("infrastructure", None)
    assert "Overloaded" in first.reason
    assert (second.retry_of, second.owner, second.score) == ("r1", "agent", 0.95)


def test_a_declared_agent_runs_with_its_skills_as_they_were_when_queued(store, tiny, tmp_path):
    program = tmp_path / "mine" / "agent.py"
    program.parent.mkdir()
    notes = "open('/workspace/skills/house/notes.txt').read()"
    program.write_text(f"{CLIENT}ask(sys.stdin.read() + {notes})\nos.system(os.environ['ACT'])")
    store.home.settings.write_text(
        f'[agents.mine]\ncommand = "python {program}"\nfolder = "{program.parent}"\n'
        f'version = "7.1"\nskills = ["house"]\nvariables = {{ACT = "{BETTER}"}}\n'
    )
    for name, text in {"house": "Keep it simple.", "tick": "---\nevery: 0.01s\n---\nTock."}.items():
        (store.home.skills / name).mkdir(parents=True)
        (store.home.skills / name / "SKILL.md").write_text(text)
    (store.home.skills / "house" / "notes.txt").write_text("Beside it.")

    with provider([Reply("Accuracy is 0.95 on validation.")]) as server:
        started = start(store, agent="mine", model="m", skills=("tick",), options={"go_on": 3})
        (store.home.skills / "house" / "SKILL.md").write_text("Changed too late.")
        [done] = client.wait(store, [started])

    assert (done.agent, done.agent_version, done.skills) == ("mine", "7.1", ["house", "tick"])
    assert (done.score, done.claimed) == (0.95, 0.95)
    first, second = server.requests
    for told in ("Raise the accuracy.", "Keep it simple.", "Beside it.", "[assay] Skill: tick"):
        assert told in first.last
    assert "so go on" in second.last
    assert list(recorded(store, done, "agent_started")[0].skills) == ["house", "tick"]
    listed = assay("agents", "list", "--json")
    assert {"modular", "codex", "mine"} < {agent["name"] for agent in listed["agents"]}
    assert {"ideation", "experiments", "checklist", "tick"} < {s["name"] for s in listed["skills"]}


def test_a_named_variant_settles_its_base_model_skills_and_options(store, tiny):
    store.home.settings.write_text(
        '[agents.wide]\nbase = "search"\nmodel = "m"\nskills = ["ideation"]\n'
        "options = {beam = 4, drafts = 9}\n"
    )
    with provider([]):
        [planned] = queueing.plan(store, queueing.Request("tiny", "wide", options={"drafts": 2}))
    assert (planned.agent, planned.model, planned.skills) == ("wide", "m", ["ideation"])
    assert (planned.spec["agent"], planned.spec["options"]) == ("search", {"beam": 4, "drafts": 2})


@pytest.mark.parametrize(
    ("asked", "settings", "mend"),
    [
        ({"model": None}, "", "--model"),
        ({"cost": 5.0}, "", '[prices."m"]'),
        ({"skills": ("idation",)}, "", "Choose from checklist, experiments, ideation"),
        ({"options": {"beam": 2}}, "", "options are api, effort"),
        ({"options": {"api": "messages"}}, "", "Set ANTHROPIC_API_KEY"),
        ({"agent": "codex"}, "", "assay agents install codex"),
        ({"agent": "sweep"}, "", "Remove --model"),
        ({"agent": "declared"}, "", "There is no agent"),
        ({"agent": "x"}, "[agents.x]\nversion = '1'", "either `command` or `base`"),
        ({"agent": "x"}, "[agents.x]\ncommand = 'x'\nfolder = '..'", "assay's own state"),
        ({"agent": "x"}, "[agents.x]\ncommand = 'x'\nfolder = '/no/such'", "does not exist"),
        ({}, "[gateway]\npatience = 'long'", "Write it like 90s"),
    ],
)
def test_a_run_that_could_not_work_is_refused(store, tiny, monkeypatch, asked, settings, mend):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    store.home.settings.write_text(settings)
    with pytest.raises(BadInput) as refusal:
        queueing.plan(store, queueing.Request("tiny", **{"agent": "modular", "model": "m"} | asked))
    assert mend in str(refusal.value)


@pytest.mark.parametrize(
    ("variables", "mend"),
    [
        ({}, "Set ANTHROPIC_API_KEY or OPENAI_API_KEY"),
        ({"OPENAI_API_KEY": "sk-a\nb"}, "Copy the key again"),
        ({"OPENAI_BASE_URL": "localhost:8080"}, "is not an address"),
    ],
)
def test_bad_model_variables_are_named(store, tiny, monkeypatch, variables, mend):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(BadInput, match=mend):
        queueing.plan(store, queueing.Request("tiny", "modular", model="m"))


def test_the_settings_and_campaigns_in_the_manual_are_accepted(store, tiny, tmp_path):
    page = (Path(__file__).parents[4] / "docs/agents.md").read_text()
    *settings, scaffolds, skills = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    store.home.settings.write_text("".join(settings))
    with provider([]):
        request = queueing.Request("tiny", "wide-search", model="my-model", cost=1.0)
        assert queueing.plan(store, request)[0].spec["price"]["output"] == 10
    for text in (scaffolds, skills):
        (tmp_path / "study.toml").write_text(text)
        campaign, _ = campaign_file.read(tmp_path / "study.toml")
        assert len(campaign.agents) == 2
        assert set(campaign.tasks) <= set(builtin.NAMES)
