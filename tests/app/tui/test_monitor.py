"""Hosts, alerts and campaigns."""

import time

import pytest

from audit.events import GpuReading
from runner.control import hosting
from runner.control.campaigns import steering
from runner.control.launchers import Capacity
from runner.sandbox.in_docker import DockerBackend
from runner.store import campaigns, hosts, runs
from tests.rigs import lab, tiny
from tests.rigs.terminal import NOW, terminal

GB = 2**30


def add_host(store, name, model, uses, free_disk=900 * GB, busy=(), **facts):
    gpus = [
        GpuReading(
            uuid=f"{name}-{n}",
            index=n,
            name=model,
            utilisation=use,
            memory_used=None if use is None else int(use * 40 * GB),
            memory_total=80 * GB,
            temperature=None if use is None else 35 + 30 * use,
        )
        for n, use in enumerate(uses)
    ]
    offered = Capacity(cores=32, memory=256 * GB, free_disk=free_disk, gpus=gpus, busy_gpus=busy)
    row = {"name": name, "kind": "ssh", "options": {}, "drained": False, "seen_at": NOW - 2}
    store.insert("hosts", row | {"capacity": offered.model_dump()} | facts)


@pytest.fixture
def fleet(store):
    add_host(store, "ash", "NVIDIA H100", [0.91, 0.0])
    add_host(store, "elm", "NVIDIA A100", [0.58, None], free_disk=GB, busy=["elm-0"])
    add_host(store, "oak", "NVIDIA A100", [0.7], seen_at=NOW - 240, problem="timed out")
    lab.add_run(store, host="ash", gpus=["ash-0"], active_at=NOW - 1800, gpu_use=0.91)
    lab.add_run(store, host="ash", gpus=["ash-1"], gpu_idle_since=NOW - 1200, gpu_use=0.02)
    lab.add_run(store, host="oak", gpus=["oak-0"], active_at=NOW - 1800)
    return store


@pytest.mark.parametrize("size", [(80, 24), (120, 30)])
async def test_trouble_is_called_out(fleet, size):
    async with terminal("runs", size) as screen:
        await screen.sees("Needs attention · 4", "! stalled", "! GPU idle", "? stale")
        await screen.matches("runs-trouble")
        await screen.press("3")
        await screen.sees("Needs attention · 4", "✗ no answer for 4m", "someone else's")
        await screen.matches("hosts-trouble")


async def test_a_missing_or_lost_reading_is_never_a_zero(fleet):
    async with terminal("hosts", (120, 30)) as screen:
        await screen.sees("oak")
        assert "no data" in screen.row("oak ") and "%" not in screen.row("oak ")
        assert screen.text.count("no data") == 4


async def test_an_alert_goes_when_its_cause_does(store):
    hosts.update(store, "local", problem="timed out")
    lab.add_run(store)
    async with terminal("runs") as screen:
        await screen.sees("local does not answer")
        hosts.update(store, "local", problem=None)
        await screen.loses("Needs attention")


async def test_enter_on_a_gpu_opens_its_run(fleet):
    async with terminal("hosts") as screen:
        await screen.press("j", "enter")
        await screen.sees("Runs > r2")


async def test_a_campaign_is_planned_started_paused_and_cancelled(store, tmp_path, monkeypatch):
    monkeypatch.setattr(steering, "wake", lambda *_: None)
    tiny.sealed_task(store, tmp_path / "tiny")
    file = tmp_path / "night.toml"
    file.write_text('tasks = ["tiny"]\nagents = ["sweep"]\nallocations = ["4x6h"]\n')
    async with terminal("runs") as screen:
        await screen.press("c", "n", *str(file), "enter")
        await screen.sees("Start night?", "4 of 4 runs are missing: up to 24.0 hours")
        assert runs.count_unfinished(store) == 0
        await screen.press("y")
        await screen.sees("● running", "0 of 4")
        await screen.press("p")
        await screen.sees("○ paused")
        await screen.matches("campaigns")
        await screen.press("x", "y")
        await screen.sees("✗ cancelled")
        await screen.press("enter")
        await screen.sees("Runs · 4 · filter: night", "○ stopped")
    assert campaigns.get(store, "night").state == "cancelled"


async def test_a_host_is_drained_and_a_lost_one_removed(fleet, monkeypatch):
    monkeypatch.setattr(hosting, "wake", lambda *_: None)
    async with terminal("hosts") as screen:
        await screen.press("d")
        await screen.sees("✓ up, drained")
        await screen.press("x", "y")
        await screen.sees("ash still has r1, r2.")
        await screen.press("end", "x")
        await screen.sees("Remove oak?", "runs are given up")
        await screen.press("y")
        await screen.sees("Hosts · 3")
    assert runs.get(fleet, "r3").owner == "infrastructure"


async def test_this_machine_is_checked_for_real(store, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    async with terminal("hosts", clock=time.time) as screen:
        await screen.press("c")
        await screen.sees("✓ local sandbox: works", "○ docker sandbox", "✓ disk")
        await screen.press("escape")
        await screen.sees("cores")


async def test_this_machine_lists_only_the_sandboxes_that_work(store, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    stored = Capacity(cores=2, memory=GB, free_disk=9 * GB, sandboxes=["local", "docker"])
    hosts.update(store, "local", capacity=stored.model_dump(), seen_at=NOW - 9)
    [listed] = tiny.assay("hosts", "list", "--json")
    assert listed["capacity"] == stored.model_dump() | {"sandboxes": ["local"]}
    async with terminal("hosts") as screen:
        await screen.sees("sandboxes: local")
        assert "docker" not in screen.text
        monkeypatch.setattr(DockerBackend, "problem", lambda _: None)
        hosts.update(store, "local", seen_at=NOW)
        await screen.sees("sandboxes: local, docker")


async def test_a_bad_host_keeps_its_form_open(store):
    async with terminal("hosts") as screen:
        await screen.press("n", *"local", "enter")
        await screen.sees("'local' cannot name a host.", "> Name")
