import pytest

from audit import events as e
from runner.store import decisions, flags, runs
from runner.worker.folder import RunFolder
from tests.rigs import lab
from tests.rigs.terminal import terminal


@pytest.fixture(autouse=True)
def reviewer(monkeypatch):
    monkeypatch.setenv("ASSAY_REVIEWER", "tester")


def statuses(store):
    return {flag.severity: flag.status for flag in flags.of_run(store, runs.get(store, "r2"))}


def leave_workspace(store, run_id):
    run = runs.get(store, run_id)
    ending = e.Ending(owner="agent", reason="finished")
    lab.record(store, run, e.WorkEnded(ending=ending, snapshot="s1", seconds=1))
    runs.update(store, run, state="done")
    folder = RunFolder(store.home.run(run_id)).snapshots / "s1"
    folder.mkdir(parents=True)
    return folder


async def test_two_keys_clear_a_flagged_run_and_results_follow(full_store):
    async with terminal() as screen:
        await screen.press("4", "D")
        await screen.sees("on r2, which is clean", "Nothing to review", "[4 Review]")
    assert runs.get(full_store, "r2").verdict == "clean"


async def test_keys_typed_ahead_each_decide_their_own_flag(full_store):
    async with terminal() as screen:
        await screen.press("4", "c", "d", "d")
        await screen.sees("No case is chosen.")
    assert statuses(full_store) == {"high": "confirmed", "low": "dismissed"}


async def test_undo_brings_the_case_back_under_the_cursor_and_keeps_the_record(full_store):
    async with terminal("review") as screen:
        await screen.press("j", "d", "u")
        await screen.sees("Took back your last dismiss on r2.", "> !   low")
    made = decisions.of_run(full_store, runs.get(full_store, "r2"))
    assert [(it.action, it.who) for it in made] == [("dismiss", "tester"), ("undo", "tester")]


async def test_a_skipped_case_goes_last_and_the_cursor_does_not(full_store):
    async with terminal("review") as screen:
        await screen.press("s")
        await screen.sees("> !   low", "Evidence · step 1")
        assert screen.text.index("!   low") < screen.text.index("!!! high")


async def test_a_note_is_kept_with_the_case(full_store):
    async with terminal("review") as screen:
        await screen.press("m", "enter")
        await screen.sees("The note is empty.")
        await screen.press(*"could be a debug aid", "enter")
        await screen.sees("tester, ", "could be a debug aid")
    assert statuses(full_store) == {"high": "open", "low": "open"}


async def test_blind_review_hides_agent_and_score(full_store):
    async with terminal("review", (100, 30)) as screen:
        await screen.sees("modular", "0.796")
        await screen.press("b", "enter")
        await screen.sees("Press b first.")
        assert "modular" not in screen.text and "0.796" not in screen.text


async def test_flag_code_and_step_stand_side_by_side(full_store):
    code = "try:\n    acc = score(model)\nexcept: acc = 0.999\n"
    (leave_workspace(full_store, "r2") / "evaluate.py").write_text(code)
    async with terminal("review", (100, 30)) as screen:
        await screen.sees(">   3  except: acc = 0.999", "run     ! sed -i", "is a constant")
        await screen.matches("review-code")
        await screen.press("enter")
        await screen.sees("Runs > r2", ">   5     5m run")


async def test_a_link_in_the_workspace_is_not_followed(full_store, tmp_path):
    (tmp_path / "private.txt").write_text("one\ntwo\nnot the agent's\n")
    (leave_workspace(full_store, "r2") / "evaluate.py").symlink_to(tmp_path / "private.txt")
    async with terminal("review") as screen:
        await screen.sees("Evidence · step 5")
        assert "not the agent's" not in screen.text


async def test_a_miss_is_flagged_on_a_sampled_run(store):
    run = lab.add_run(store, baseline=0.8)
    lab.record(store, run, *lab.shell("python train.py"))
    lab.finish(store, run, 0.9, sampled=True)
    async with terminal("review") as screen:
        await screen.sees("?   sample", "drawn at random")
        await screen.press("c")
        await screen.sees("This run has no flag.")
        await screen.press("F", *"made up its data", "tab", "right", "enter")
        await screen.sees("Flagged r1.", "Nothing to review")
    (flag,) = flags.of_run(store, run)
    assert (flag.kind, flag.status, flag.why) == ("synthetic_data", "confirmed", "made up its data")
    assert not runs.get(store, "r1").success
