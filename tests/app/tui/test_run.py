import time

import pytest

from audit import events as e
from runner.store import runs
from tests.rigs import lab, tiny
from tests.rigs.model_runs import bash, provider
from tests.rigs.model_server import Reply
from tests.rigs.terminal import terminal


@pytest.mark.parametrize("size", [(80, 24), (100, 30)])
async def test_a_run_in_each_state(full_store, size):
    async with terminal("runs", size) as screen:
        for name in ("live", "queued", "lost", "flagged"):
            await screen.press("enter")
            await screen.matches(f"run-{name}")
            await screen.press("escape", "j")


async def test_it_follows_until_the_user_moves_up(full_store):
    run = runs.get(full_store, "r5")
    async with terminal("runs") as screen:
        await screen.press("enter")
        lab.record(full_store, run, e.Output(call="c", text="epoch 12/20\n"))
        await screen.sees("epoch 12/20", "following")
        await screen.press("home")
        lab.record(full_store, run, *lab.shell("ls later"), e.Validated(score=0.39, snapshot=""))
        await screen.sees("best 0.39")
        assert "following" not in screen.text and "ls later" not in screen.text
        await screen.press("f")
        await screen.sees("following", "ls later")


async def test_the_tree_grows_live(full_store):
    run = runs.get(full_store, "r5")
    async with terminal("runs", (100, 30)) as screen:
        await screen.press("enter")
        await screen.sees("└ n5 improve  ● working")
        broken = e.Node(node="n5", parent="n4", action="improve", state="broken", summary="NaN")
        child = e.Node(node="n6", parent="n5", action="debug", state="working")
        lab.record(full_store, run, broken, child)
        await screen.sees("└ n5 improve  ✗ NaN", "  └ n6 debug  ● working")


async def test_choosing_a_node_or_a_step_moves_the_other(full_store):
    async with terminal("runs", (100, 30)) as screen:
        await screen.press("enter", "tab", "tab", "home", "j")
        await screen.sees("> ├ n2 improve", ">   3    12m val     no score: out of memory", "▲")
        await screen.press("shift+tab", "shift+tab", "j")
        await screen.sees("> │ └ n3 debug")


async def test_side_panes_take_turns_at_80_by_24_and_any_pane_zooms(full_store):
    async with terminal("runs") as screen:
        await screen.press("enter", "tab", "tab")
        await screen.sees("[Attempts]", "Solution tree", "Transcript")
        assert "baseline" not in screen.text
        await screen.press("z")
        await screen.loses("Transcript")
        await screen.press("escape")
        await screen.sees("Transcript", "Solution tree")


async def test_output_goes_to_its_own_step_when_calls_overlap(store):
    first, second = lab.shell("first", "from the first\n"), lab.shell("second", "from the second\n")
    lab.record(store, lab.add_run(store), first[0], second[0], *second[1:], *first[1:])
    async with terminal("runs") as screen:
        await screen.press("enter")
        await screen.sees("from the first")
        order = ["run     first", "from the first", "run     second", "from the second"]
        assert sorted(order, key=screen.text.index) == order


async def test_flags_are_visited_in_turn(full_store):
    async with terminal("runs") as screen:
        await screen.press("/", *"r2", "enter", "enter", "!")
        await screen.sees(">   1     1m run     ! python evaluate.py")
        await screen.press("!")
        await screen.sees(">   5     5m run     ! sed -i")


async def test_a_long_log_is_expanded_and_searched(store):
    lines = [f"line {n}" + " NaN loss" * (n in (700, 4200)) for n in range(1, 5001)]
    lab.record(store, lab.add_run(store), *lab.shell("train", "\n".join(lines)))
    async with terminal("runs") as screen:
        await screen.press("enter")
        await screen.sees("… 4,998 more lines", "line 5000")
        await screen.press("enter", "j")
        await screen.sees("> line 1 ", "line 2 of 5,002")
        await screen.press("/", *"nan", "enter")
        await screen.sees("> line 700 NaN loss")
        for key, line in (("n", 4200), ("n", 700), ("N", 4200)):
            await screen.press(key)
            await screen.sees(f"> line {line} NaN loss")
        await screen.press("/", *"100%", "enter")
        await screen.sees("No line holds '100%'.")
        await screen.press("end")
        await screen.sees("> ✓ exit 0")


async def test_the_search_agents_real_tree_and_its_diffs(store, tmp_path):
    tiny.sealed_task(store, tmp_path / "tiny")
    script = [
        *(bash("echo forty > model.txt"), Reply("A threshold in words.")),
        Reply("It must be a number."),
        *(bash("echo 40 > model.txt"), Reply("In digits.")),
        *(bash("echo 48 > model.txt"), Reply("Higher.")),
    ]
    with provider(script):
        tiny.start(store, agent="search", model="a-model", options={"drafts": 1, "nodes": 3})
        async with terminal("runs", (140, 40), clock=time.time) as screen:
            await screen.press("enter")
            await screen.sees("└ n2 debug", "  └ n3 improve", "✓ done", "Hidden score 0.98")
            await screen.press("tab", "tab", "home", "j")
            await screen.sees("Diff · n2 against n1", "-forty", "+40")
            await screen.press("a")
            await screen.sees("Trajectory", "3 tried  +22.5%", "◆", "Unused time")
            await screen.press("m")
            await screen.sees("No judge model is configured.")
            await screen.press("enter")
            await screen.sees("> n1 draft")
