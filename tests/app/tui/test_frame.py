"""What holds on every screen."""

import threading

import pytest

from app.tui import open_app
from app.tui.frame.bars import TABS
from app.tui.screens.runs import RunsView
from audit import events as e
from runner.store import hosts, runs
from tasks.errors import BadInput, InfrastructureError
from tests.rigs import lab
from tests.rigs.pseudo_terminal import COMMAND, session
from tests.rigs.terminal import terminal

SIZES = [(80, 24), (100, 30)]
HOSTILE = "[/x][bold]\x1b[2J\x1b]0;owned\x07$y"
LITERAL = "[/x][bold]$y"


@pytest.mark.parametrize("size", SIZES)
async def test_each_tab_when_empty(store, size):
    async with terminal(size=size) as screen:
        for number, tab in enumerate(TABS, 1):
            await screen.press(str(number))
            await screen.matches(f"{tab}-empty")


@pytest.mark.parametrize("size", SIZES)
async def test_each_tab_when_full(full_store, size):
    async with terminal(size=size) as screen:
        for number, tab in enumerate(TABS, 1):
            await screen.press(str(number))
            await screen.matches(tab)


async def test_no_color_draws_the_same_text_without_colour(full_store, monkeypatch):
    def colours(screen):
        styles = [segment.style for row in screen.strips() for segment in row if segment.style]
        return {c.name for style in styles for c in (style.color, style.bgcolor) if c} - {"default"}

    async with terminal("runs") as screen:
        await screen.matches("runs")
        assert {"red", "green"} <= colours(screen)
    monkeypatch.setenv("NO_COLOR", "1")
    async with terminal() as screen:
        for number, tab in enumerate(TABS, 1):
            await screen.press(str(number))
            await screen.matches(tab)
            assert colours(screen) == set()


async def test_ascii_mode_replaces_lines_bars_and_marks(full_store, monkeypatch):
    monkeypatch.setenv("ASSAY_ASCII", "1")
    async with terminal("runs", (100, 30)) as screen:
        await screen.press("enter")
        await screen.matches("run-ascii")
        assert screen.text.isascii()
        await screen.press(":", *"ascii", "enter")
        await screen.sees("┏━ Transcript", "● working", "╭─ Solution tree")


async def test_outside_text_stays_text_everywhere(store):
    run = lab.add_run(store, HOSTILE, HOSTILE, metric=HOSTILE)
    node = e.Node(node=HOSTILE, parent=None, action="draft", state="broken", summary=HOSTILE)
    lab.record(store, run, *lab.shell(HOSTILE, HOSTILE), node)
    lab.finish(store, run, 0.5, [lab.flag(where=HOSTILE, why=HOSTILE, step=1)], reason=HOSTILE)
    hosts.update(store, "local", problem=HOSTILE)
    async with terminal(size=(120, 40)) as screen:
        for keys in (
            ["1"],
            ["3"],
            ["4"],
            ["5"],
            ["i"],
            ["escape"],
            ["2"],
            ["enter"],
            ["enter"],
            ["2", "/", *LITERAL],
        ):
            await screen.press(*keys)
            await screen.sees(LITERAL)
            assert "\x1b" not in screen.text and "owned" not in screen.text
        screen.app.say(f"said {HOSTILE}", "bad")
        await screen.sees(f"✗ said {LITERAL}", f"filter: {LITERAL}")


async def test_help_follows_the_focus_and_says_what_is_blocked(full_store):
    async with terminal("runs", (100, 60)) as screen:
        await screen.press("enter", "?")
        await screen.sees("Follow the end", "Not now: No flag points at a step.")
        await screen.press("escape", "tab", "?")
        await screen.sees("Next pane")
        assert "Follow the end" not in screen.text


async def test_a_blocked_action_says_why_and_is_not_offered(store):
    async with terminal("runs") as screen:
        await screen.press("enter")
        await screen.sees("! No run is chosen.")
        assert "enter open" not in screen.text
        await screen.press(":", *"watch")
        await screen.sees("No action here matches.")


async def test_the_palette_carries_out_an_action(full_store):
    async with terminal("runs") as screen:
        await screen.press(":", *"sort", "enter")
        await screen.sees("sorted by newest")


async def test_the_footer_keeps_help_on_a_tiny_screen(full_store):
    async with terminal("runs", (30, 8)) as screen:
        for keys in ("enter", "1", "3", "4", "5"):
            await screen.press(keys)
            await screen.sees("? help")


async def test_slow_work_shows_progress_and_blocks_no_key(full_store):
    go_on = threading.Event()

    def job(progress):
        progress("Verifying seed 1 of 3")
        go_on.wait()
        return "All done."

    async with terminal("runs", job=job) as screen:
        await screen.sees("Verifying seed 1 of 3")
        await screen.press("enter")
        await screen.sees("Transcript", "Verifying seed 1 of 3")
        go_on.set()
        await screen.sees("✓ All done.")
        assert "Verifying" not in screen.text


async def test_failed_work_is_told_and_ends_nothing_else(full_store):
    def job(_):
        raise InfrastructureError("The wheel did not arrive. Check the network.")

    async with terminal("runs", job=job) as screen:
        await screen.sees("The wheel did not arrive. Check the network.")
        await screen.press("enter")
        await screen.sees("Transcript")


async def test_cancelled_work_stops_at_its_next_report(store):
    go_on, ended, steps = threading.Event(), threading.Event(), []

    def job(progress):
        try:
            go_on.wait()
            progress("second step")
            steps.append("second")
        finally:
            ended.set()

    async with terminal(job=job) as screen:
        await screen.press("ctrl+x")
        await screen.sees("Cancelled")
        go_on.set()
        assert await screen.until(ended.is_set)
    assert steps == []


async def test_quitting_waits_for_no_work_and_stops_no_run(full_store):
    never = threading.Event()
    async with terminal("runs", job=lambda _: never.wait()) as screen:
        await screen.press("q")
        assert await screen.until(lambda: screen.app.return_code == 0)
    (thread,) = [thread for thread in threading.enumerate() if thread.name == "Working"]
    assert thread.daemon
    never.set()
    assert not runs.get(full_store, "r5").stop_requested


async def test_a_fault_in_an_action_is_logged_and_the_app_goes_on(full_store, home, monkeypatch):
    monkeypatch.setattr(RunsView, "do_sort", lambda _: 1 / 0)
    async with terminal("runs") as screen:
        await screen.press("o")
        await screen.sees("ZeroDivisionError")
        assert "Traceback" not in screen.text
        assert "Traceback" in (home.logs / "errors.log").read_text()
        await screen.press("enter")
        await screen.sees("Transcript")


def test_without_a_terminal_the_app_points_to_the_commands():
    with pytest.raises(BadInput, match="needs a terminal"):
        open_app()


def test_the_command_opens_on_a_real_terminal_without_heavy_libraries(full_store, home):
    heavy = "{'pydantic', 'numpy', 'sqlite_utils'}"
    report = f"import atexit, sys; atexit.register(lambda: print({heavy} & set(sys.modules)))"
    with session(f"{report}; {COMMAND}", home) as app:
        app.until("cite-graph")
        app.until("set()", keys="q")
        assert app.process.wait() == 0
