from app.tui.screens.cells import flag_count
from runner.control.importing import import_runs
from runner.store import runs
from tests.rigs.terminal import terminal


async def test_imported_runs_show_on_every_screen(store, tmp_path):
    rows = "[/x],theirs,max,0,,\n[/x],theirs,max,0,1,flagged\nmaps,theirs,min,2,1,clean\n"
    (tmp_path / "a.csv").write_text(f"task,agent,direction,baseline,score,verdict\n{rows}")
    import_runs(store, tmp_path / "a.csv")
    assert flag_count(runs.get(store, "r2")) == [("!", "warn")]
    async with terminal("runs", size=(120, 30)) as app:
        await app.sees("r1", "[/x]", "+50.0%")
        for _ in range(3):
            await app.press("enter")
            await app.idle()
            await app.sees("theirs")
            await app.press("escape", "j")
        for tab in "134":
            await app.press(tab)
            await app.idle()
        await app.press("5")
        await app.sees("1/3 33.3%", "Imported: 3 runs")
        assert app.app.crash is None
