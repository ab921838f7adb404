from tests.rigs.model_runs import calling, provider
from tests.rigs.model_server import Reply
from tests.rigs.repos import ready_draft
from tests.rigs.terminal import terminal


async def test_a_models_patch_is_read_and_then_applied_in_the_wizard(home, tmp_path):
    draft = ready_draft(home, tmp_path)
    script = [calling("write_file", path="mend.py", content="x = '[/bold]'\n"), Reply("Mended.")]
    with provider(script):
        async with terminal("tasks", (80, 24)) as t:
            await t.sees(draft.name)
            for keys in (["enter"], ["a"], ["m", "enter"], ["p"]):
                await t.press(*keys)
                await t.idle()
            await t.sees("Apply this patch", "+x = '[/bold]'")
            assert not (draft.repo / "mend.py").exists()
            await t.press("y")
            await t.sees("Applied")
    assert (draft.repo / "mend.py").exists()
