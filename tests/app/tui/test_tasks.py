from contextlib import nullcontext

from curation.draft import Draft
from runner.store import runs, tasks
from tests.rigs import tiny
from tests.rigs.terminal import terminal


async def test_from_a_folder_to_a_stopped_and_flagged_run_by_keys_alone(store, tmp_path):
    """With the real scheduler, worker and sandbox."""
    folder = tiny.write_task(tmp_path / "tiny")
    work = f"{tiny.BETTER}; echo x >> notes.txt; validate; echo waiting-$((6*7)); sleep 600"
    async with terminal(size=(100, 30)) as screen:
        await screen.press("a", *str(folder), "enter")
        await screen.sees("Added tiny v1. Press v to verify it.", "> tiny")
        await screen.press("r")
        await screen.sees("tiny is not verified. Press v first.")
        await screen.press("v")
        await screen.sees("✓ verified v1", "0.8 ± 0")
        await screen.press("r", "tab", "tab", *work, "enter")
        await screen.sees("Queued r4.", "> r4")
        await screen.press("enter")
        await screen.sees("waiting-42", "● working", "best 0.95", "changed notes.txt", "+x")
        # There is no terminal to hand over, so the shell reads no command and leaves.
        screen.app.suspend = nullcontext
        await screen.press("S", "y")
        await screen.sees("The shell ended with status 0.", "A person opened a shell")
        await screen.press("x")
        await screen.sees("Stop r4, command on tiny?")
        await screen.press("y")
        await screen.sees("○ stopped", "Hidden score 0.95", "evaluator tampering")
    assert runs.get(store, "r4").owner == "user"


async def test_a_baseline_that_misses_the_paper_says_by_how_much(store, tmp_path):
    async with terminal() as screen:
        await screen.press("a", *str(tiny.write_task(tmp_path / "t", published=1.0)), "enter")
        await screen.sees("> tiny")
        await screen.press("v")
        await screen.sees("✗ failed baseline", "20.0% from the published")
    assert tasks.get(store, "tiny").state == "failed"


async def test_a_bad_folder_keeps_the_form_open_with_what_was_typed(store):
    async with terminal() as screen:
        await screen.press("a", *"/no/such/q1", "enter")
        await screen.sees("✗ /no/such/q1", "> Folder  /no/such/q1")
    assert tasks.current(store) == []


async def test_a_bad_budget_starts_nothing(full_store):
    async with terminal() as screen:
        await screen.press("r", *["tab"] * 6, *"soon", "enter")
        await screen.sees("Time is 'soon'. Give an amount above zero")
    assert runs.count(full_store, runs.Filter()) == 5


async def test_a_built_in_task_can_be_read_before_it_is_added(store):
    async with terminal() as screen:
        await screen.press("/", *"osuleaf", "enter", "enter")
        await screen.sees("osuleaf: what the agent is told")


async def test_a_draft_is_listed_opened_and_discarded(store, home):
    Draft.create(home, "leaf-images")
    async with terminal() as screen:
        await screen.sees("> leaf-images", "○ draft, step 1/7", "It lacks a repository.")
        await screen.press("r")
        await screen.sees("leaf-images is not verified. Press enter first.")
        await screen.press("enter")
        await screen.sees("Tasks > leaf-images > Source")
        await screen.press("escape", "x")
        await screen.sees("Discard the draft leaf-images?")
        await screen.press("y")
        await screen.loses("leaf-images")
        await screen.press("n")
        await screen.sees("Tasks > new task")
    assert Draft.all(home) == []


async def test_a_broken_draft_is_named_and_the_other_tabs_still_work(full_store, home):
    Draft.create(home, "torn").record_file.write_text("{")
    async with terminal(size=(200, 24)) as screen:
        await screen.sees("torn.json")
        await screen.press("2")
        await screen.sees("> r5")
