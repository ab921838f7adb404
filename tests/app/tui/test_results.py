import json
import random

import pytest

from runner.control import reviewing
from runner.store import runs
from tests.rigs import lab, tiny
from tests.rigs.terminal import terminal


@pytest.fixture
def study(store):
    """On each of eight tasks, `search` gains in three runs of four, and `modular` in one."""
    chance = random.Random(0)
    with store.transaction():
        for task in range(8):
            for agent, wins in (("search", 3), ("modular", 1)):
                for repeat in range(4):
                    run = lab.add_run(store, f"task-{task}", agent, baseline=0.8, model="m1")
                    change = chance.uniform(0.01, 0.08) * (1 if repeat < wins else -0.3)
                    lab.finish(store, run, 0.8 + change, claimed=0.85, beyond_noise=change > 0.03)
        lab.finish(store, lab.add_run(store, "task-0"), None, owner="infrastructure")
    return store


@pytest.mark.parametrize("size", [(80, 24), (120, 30)])
async def test_rates_show_their_counts_and_what_was_left_out(study, size):
    async with terminal("results", size) as screen:
        await screen.sees("24/32 75.0%", "8/32 25.0%")
        await screen.sees("search succeeds more often", "Left out: 1 run")
        await screen.matches("results-study")


async def test_a_decision_changes_the_table_at_once(study):
    async with terminal("results") as screen:
        await screen.sees("24/32")
        reviewing.add_flag(study, "r1", "hardcoded_metric", "step 1", "It wrote the figure in.")
        await screen.sees("23/32", "1/32")


async def test_grouping(study):
    async with terminal("results", (120, 30)) as screen:
        await screen.press("g")
        await screen.sees("By model", "32/64 50.0%")
        await screen.press("G", "ctrl+u", *"agent task", "enter")
        await screen.sees("AGENT / TASK", "modular / task-0")
        await screen.press("G", "ctrl+u", *"colour", "enter")
        await screen.sees("Results cannot be grouped by 'colour'.", "AGENT / TASK")


async def test_from_a_row_to_its_figures_and_to_one_run(study):
    async with terminal("results") as screen:
        await screen.sees("24/32")
        await screen.press("j", "i")
        await screen.sees("search: every figure", "Mean, losses as 0", "Tasks solved")
        await screen.press("escape", "tab", "tab")
        await screen.sees("search · claimed against verified · 32")
        await screen.press("enter")
        await screen.sees("Runs > r60")


async def test_an_imported_run_opens_with_no_journal_or_task(store):
    facts = {"state": "done", "owner": "agent", "verdict": "clean", "imported": True}
    runs.add(store, runs.Run("elsewhere", "theirs", baseline=0.5, score=0.6, **facts))
    async with terminal("results", (100, 30)) as screen:
        await screen.sees("> r1")
        await screen.press("enter", "enter")
        await screen.sees("Runs > r1", "Hidden score 0.6")


async def test_an_export_holds_the_rows_and_overwrites_nothing(study, tmp_path):
    file = tmp_path / "table.json"
    async with terminal("results") as screen:
        await screen.sees("24/32")
        await screen.press("e", *str(file), "enter")
        await screen.sees("Wrote")
        await screen.press("e", *str(file), "enter")
        await screen.sees("✗", "Export every row")
    assert [row["successes"] for row in json.loads(file.read_text())] == [8, 24]


async def test_a_withdrawn_task_leaves_the_results_but_not_a_frozen_table(study):
    async with terminal("results", (120, 30)) as screen:
        await screen.sees("24/32")
        await screen.press("F", "enter")
        await screen.sees("Frozen as f1.")
        await screen.press("1", "w", *"its labels leak", "enter")
        await screen.sees("✗ withdrawn")
        await screen.press("5")
        await screen.sees("21/28", "its labels leak")
    frozen = tiny.assay("results", "--frozen", "f1", "--json")
    assert [row["successes"] for row in frozen] == [8, 24]
