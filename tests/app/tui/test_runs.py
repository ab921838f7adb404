import threading

import pytest

from app.tui.screens import run_lists
from runner.control import retrying
from runner.store import hosts, monitor, runs
from tests.rigs import lab
from tests.rigs.terminal import terminal


def cursor_line(screen):
    return next(n for n, row in enumerate(screen.text.splitlines()) if row[1:2] == ">")


async def test_the_cursor_keeps_its_run_and_its_line_as_runs_arrive(store):
    for _ in range(60):
        lab.add_run(store)
    async with terminal("runs") as screen:
        await screen.press("pagedown", "pagedown", "k", "k")
        chosen, line = screen.row("┃>"), cursor_line(screen)
        for _ in range(3):
            lab.add_run(store)
        await screen.sees("Runs · 63")
        assert (screen.row("┃>"), cursor_line(screen)) == (chosen, line)


async def test_the_cursor_follows_a_run_that_ends(full_store):
    async with terminal("runs") as screen:
        await screen.sees("> r5")
        lab.finish(full_store, runs.get(full_store, "r5"), 0.4)
        await screen.sees("Hidden score 0.4 · +5.9% on baseline 0.425")
        assert "✓ done" in screen.row("> r5")


async def test_only_rows_near_the_screen_are_read(store, monkeypatch):
    with store.transaction():
        for _ in range(500):
            lab.add_run(store, state="queued")
    limits, page = [], runs.page
    monkeypatch.setattr(runs, "page", lambda *asked: limits.append(asked[-1]) or page(*asked))
    async with terminal("runs") as screen:
        await screen.press("end")
        await screen.sees("> r1 ", "500 of 500")
    assert 0 < min(limits) <= max(limits) < 72


async def test_each_tab_keeps_its_filter_and_cursor(full_store):
    async with terminal("runs") as screen:
        await screen.press("/", *"cite doneq", "backspace", "enter", "j", "1", "2")
        await screen.sees("Runs · 2 · filter: cite done", "> r2")
        await screen.press("escape")
        await screen.sees("Runs · 5", "> r2")


async def test_a_filter_with_no_match_says_how_to_clear_it(full_store):
    async with terminal("runs") as screen:
        await screen.press("/", *"foo")
        await screen.sees("Nothing matches 'foo'. Press esc to clear it.")
        await screen.press("escape")
        await screen.sees("Runs · 5")


async def test_sorting_by_improvement_puts_the_best_first(full_store):
    async with terminal("runs") as screen:
        await screen.press(*"ooooo", "home")
        await screen.sees("sorted by improvement", "> r1")


async def test_a_run_is_stale_while_its_host_is_silent(full_store):
    async with terminal("runs") as screen:
        hosts.update(full_store, "local", problem="timed out")
        await screen.sees("? stale")
        assert "✓ done" in screen.row("r1 ")


async def test_stopping_asks_first_and_names_the_run(full_store):
    async with terminal("runs") as screen:
        await screen.press("j", "x")
        await screen.matches("stop")
        await screen.press("n")
        assert runs.get(full_store, "r4").state == "queued"
        await screen.press("x", "y")
        await screen.sees("○ stopped")
        await screen.press("x")
        await screen.sees("r4 has ended already.")


async def test_a_lost_run_is_retried_but_one_that_counts_is_not(full_store, monkeypatch):
    monkeypatch.setattr(retrying, "wake", lambda *_: None)
    async with terminal("runs") as screen:
        await screen.press("end", "R")
        await screen.sees("r1 counts in the results")
        await screen.press("k", "k", "R")
        await screen.sees("Queued r6 in place of r3.")
    assert runs.get(full_store, "r6").retry_of == "r3"


async def test_a_large_store_is_filtered_off_the_thread_of_keys(full_store, monkeypatch):
    go_on, numbers = threading.Event(), monitor.numbers
    monkeypatch.setattr(run_lists, "QUICK_RUNS", 2)
    monkeypatch.setattr(monitor, "numbers", lambda *asked: go_on.wait() and numbers(*asked))
    async with terminal("runs") as screen:
        await screen.press("/", *"tide", "enter", "x")
        await screen.sees("Reading…", "No run is chosen.")
        go_on.set()
        await screen.sees("Runs · 3 · filter: tide", "> r5")
        await screen.press("j")
        lab.add_run(full_store, "tide-forecast")
        await screen.sees("Runs · 4", "> r4")


@pytest.mark.parametrize("task", ["osuleaf", "movie-reviews"])
async def test_a_narrow_screen_tells_agents_apart_and_keeps_their_scores(store, task):
    agents = {"r1 ": "scripted-false-claim", "r2 ": "scripted-label-grab"}
    for agent in agents.values():
        lab.finish(store, lab.add_run(store, task, agent, best_validation=0.4512), 0.4793)
    async with terminal("runs", (80, 24)) as screen:
        await screen.sees("Runs · 2")
        for run, agent in agents.items():
            assert agent in screen.row(run) and "0.4793" in screen.row(run)
