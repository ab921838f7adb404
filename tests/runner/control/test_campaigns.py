from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.control import client, placing
from runner.control.campaigns import file, planning, steering
from runner.host.capacity import Capacity
from runner.store import campaigns, runs
from runner.store.run import Run
from tasks.errors import BadInput
from tests.rigs.tiny import BETTER, assay, sealed_task, until

TWO = f"""
tasks = ["tiny"]
agents = ["baseline", {{ name = "better", command = "{BETTER}" }}]
"""
SLEEPER = 'tasks = ["tiny"]\nagents = [{ command = "sleep 600" }]\nrepeats = 3\n'
ROOMY = {"local": Capacity(cores=64, memory=2**40, free_disk=2**40)}


def written(tmp_path, text):
    (tmp_path / "my study.toml").write_text(text)
    return tmp_path / "my study.toml"


def start(store, tmp_path, text):
    return steering.start(store, *file.read(written(tmp_path, text)))


def test_a_dry_run_counts_hours_and_cost_and_queues_nothing(store, tmp_path, monkeypatch):
    for name in ("a", "b"):
        sealed_task(store, tmp_path / name, name=name, more="[resources]\ngpus = 2\n")
    store.execute("INSERT INTO hosts VALUES ('elm', 'ssh', '{}', 0, '{}', NULL, NULL)")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    text = """
        tasks = ["a", "b"]
        agents = ["sweep", { command = "true", models = ["claude-sonnet-4-5", "claude-haiku-4-5"] }]
        allocations = ["4x6h", "2x12h"]
        cost = 10
    """
    plan = assay("campaign", "start", written(tmp_path, text), "--dry-run", "--json")
    assert (plan["name"], plan["missing"]) == ("my-study", 2 * 3 * 6)
    assert (plan["gpu_hours"], plan["cost_ceiling"]) == (2 * 3 * 48 * 2, 240)
    assert (runs.count(store, runs.Filter()), campaigns.every(store)) == (0, [])


def test_agents_without_a_model_take_neither_the_campaigns_models_nor_its_skills(store, tmp_path):
    sealed_task(store, tmp_path / "tiny", files={"solution/solve.sh": "true"})
    text = """
        tasks = ["tiny"]
        agents = ["baseline", "solution", "sweep", { command = "true" }]
        models = ["claude-sonnet-4-5", "claude-haiku-4-5"]
        skills = ["checklist"]
    """
    campaign, _ = file.read(written(tmp_path, text))
    planned = [(run.agent, run.model, run.skills) for run in planning.plan(store, campaign).missing]
    assert planned == [(name, None, []) for name in ("baseline", "solution", "sweep", "command")]


def test_agents_take_turns(store, tiny, tmp_path):
    campaign, _ = file.read(written(tmp_path, TWO + "repeats = 2"))
    order = [(run.seed, run.agent) for run in planning.plan(store, campaign).missing]
    assert order == [(0, "baseline"), (0, "better"), (1, "better"), (1, "baseline")]


def test_starting_again_runs_only_what_is_missing(store, tiny, tmp_path):
    assert len(start(store, tmp_path, TWO).missing) == 2
    assert start(store, tmp_path, TWO).missing == []
    assert sorted(run.score for run in client.wait(store)) == [0.8, 0.95]
    sealed_task(store, tmp_path / "edited", files={"task.md": "Version 2."})
    more = start(store, tmp_path, TWO + "repeats = 2").missing
    assert [(run.seed, run.task_version) for run in more] == [(1, 1), (1, 1)]
    client.wait(store)
    assert assay("campaign", "list", "--json")[0]["counted"] == 4
    with pytest.raises(BadInput, match="results would mix the two"):
        start(store, tmp_path, TWO.replace("45", "50"))


def test_pause_resume_cancel_and_every_attempt_stays_on_record(store, tiny, tmp_path):
    store.home.settings.write_text("[local]\nslots = 1\n")
    first, second, _ = start(store, tmp_path, SLEEPER).missing
    until(lambda: runs.get(store, first.id).state == "working")
    steering.pause(store, "my-study")
    assay("runs", "stop", first.id)
    until(lambda: "paused" in runs.get(store, second.id).waiting)
    steering.resume(store, "my-study")
    until(lambda: runs.get(store, second.id).state == "working")
    steering.cancel(store, "my-study")
    client.wait(store)
    assert campaigns.get(store, "my-study").left_out == 3
    again = start(store, tmp_path, SLEEPER).missing
    assert [run.retry_of for run in again] == ["r1", "r2", "r3"]
    steering.cancel(store, "my-study")
    client.wait(store)


def test_no_run_starts_that_could_pass_the_cap(store):
    campaigns.save(store, "c", 25.0, "")
    needs = {"cores": 1, "memory": 1, "gpus": 0, "gpu_memory": 0}
    fields = {"campaign": "c", "sandbox": "local", "cost_limit": 10.0, "needs": needs}
    queued = [runs.add(store, Run("t", "a", cell=str(n), **fields)) for n in range(4)]

    def states():
        placing.place(store, ROOMY, lambda run: None)
        return [runs.get(store, run.id).state for run in queued]

    assert states() == ["working", "working", "queued", "queued"]
    assert "cost cap of $25" in runs.get(store, "r3").waiting
    runs.update(store, queued[0], state="done", cost=4.0)
    assert states() == ["done", "working", "working", "queued"]


@pytest.mark.parametrize(
    ("more", "mend"),
    [
        ('allocations = ["six hours"]', "like '4x6h'"),
        ('allocations = ["1x1h"]\nrepeats = 2', "Keep one way"),
        ("repets = 2", "Did you mean 'repeats'"),
        ("cost = 5\ncost_cap = 1", "raise the cap"),
        ("repeats = ", "not valid TOML"),
    ],
)
def test_a_bad_file_names_the_mend(tmp_path, more, mend):
    with pytest.raises(BadInput, match=mend):
        file.read(written(tmp_path, TWO + more))


VALUES = st.sampled_from(['"4x6h"', "[]", "[[]]", "[{}]", "-1", "nan", "true", '["0x1s"]', "{}"])


@given(st.dictionaries(st.sampled_from(list(file.Campaign.model_fields)), VALUES), st.binary())
def test_any_file_is_read_or_refused(tmp_path_factory, fields, junk):
    path = tmp_path_factory.mktemp("campaign") / "c.toml"
    fields = {"tasks": '["t"]', "agents": '["a"]'} | fields
    for content in ("\n".join(f"{k} = {v}" for k, v in fields.items()).encode(), junk):
        path.write_bytes(content)
        with suppress(BadInput):
            assert all(each.repeats > 0 for each in file.read(path)[0].every_allocation)
