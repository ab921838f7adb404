import json

import pytest

from curation.catalog import index
from curation.draft import Draft
from curation.steps import source
from runner.store import Store, tasks
from tests.rigs.repos import leaves_repo, quiet, ready_draft, write_files
from tests.rigs.terminal import terminal


async def act(t, *keys):
    await t.press(*keys)
    await t.idle()


async def test_all_seven_steps_by_keyboard_on_a_small_screen(home, tmp_path):
    repo = leaves_repo(tmp_path / "leaves")
    async with terminal("tasks", (80, 24)) as t:
        await act(t, "n", "enter", *str(repo), "enter")
        await t.sees("✓[Source]", "licence MIT")

        await act(t, "]")
        await t.sees("Tides", "| Ours | 80.0 |")
        await act(t, "enter", "tab", "ctrl+u", *"99", "enter")
        await t.sees("✓ accuracy 0.99")

        await act(t, "]")
        await act(t, "enter", "enter")
        await t.sees("✓[Environment]")

        await act(t, "]")
        await act(t, "enter")
        await t.sees("It holds x, kind")
        await act(t, "tab", *"kind", "enter")
        await t.sees("360 train, 120 validation, 120 hidden")

        await act(t, "]", "s")
        await t.sees("✗ leak", "Fix: Remove repo/all.csv")
        await act(t, "f")
        await t.sees("✓[Leak scan]")

        await act(t, "]")
        commands = ("ctrl+u", *"python train.py", "tab", "ctrl+u", *"python predict.py")
        await act(t, "c", *commands, "enter")
        await act(t, "enter", "ctrl+u", "2", "enter")
        await t.sees("✗[Baseline]", "seed 1", "accept the reproduced figure")
        await act(t, "w", *"More data", "enter")

        await act(t, "]")
        await act(t, "enter", "right", "enter")
        await t.sees("✓[Seal]", "read-labels", "Sealed as leaves v2")
        await act(t, "x", "ctrl+u", *str(tmp_path / "out.tar.gz"), "enter")
        await act(t, "escape")
        await t.sees("✓ verified v2")
    assert tasks.get(Store(), "leaves").accepted == "More data"
    assert Draft.open(home, "leaves").config()["rules"]["train_on_validation"] is False
    assert (tmp_path / "out.tar.gz").exists()


async def test_a_draft_opens_where_it_was_left_and_shows_what_is_stale(home, tmp_path):
    draft = ready_draft(home, tmp_path)
    (draft.repo / "train.py").write_text("pass\n")
    async with terminal("tasks", (100, 30)) as t:
        await act(t, "/", *"leaves", "enter", "enter")
        await t.sees("! 5 Leak scan", "✓ 4 Split")
        await act(t, "[")
        await t.sees("5 of 7", "files have changed")
        await act(t, "]")
        await act(t, "e")
        await t.sees("python adapter.py train")
        await act(t, "t")
        await t.sees("exited with status 1")
    assert "def predict(x):" in (draft.repo / "adapter.py").read_text()


async def test_the_catalog_is_searched_as_you_type_and_its_text_is_only_text(home, tmp_path):
    row = {"model_name": "[/bold]", "metrics": {"RMSE": "4.8"}, "paper_title": "On \x1b[2JLeaves"}
    tables = [{"datasets": [{"dataset": "Tides", "sota": {"rows": [row]}}]}]
    index.load(home, write_files(tmp_path, {"t.json": json.dumps(tables)}) / "t.json")
    async with terminal("tasks", (100, 30)) as t:
        await act(t, "n", "c", *"tid")
        await t.sees("On Leaves", "[/bold]")
        await act(t, "enter", "enter", "enter")
        await t.sees("It has no repository")
        await act(t, "]")
        await t.sees("RMSE ↓", "catalog")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["enter", *"/no/where", "enter"], "is not a git address"),
        (["]", "n", *"Zing", "tab", "3", "enter"], "Is a higher Zing better?"),
        (["]", "n", "tab", "x", "enter"], "Type a number"),
        (["]", "]", "]", "n", "a", "shift+tab", *"seed=x", "enter"], "seed is 'x'"),
        (["]", "]", "]", "]", "s"], "split step of leaves comes first"),
    ],
)
async def test_a_mistake_is_explained_and_loses_nothing(home, tmp_path, keys, message):
    draft = source.start(home, str(write_files(tmp_path / "leaves", {"a.py": ""})), quiet)
    async with terminal("tasks", (80, 24)) as t:
        await act(t, "/", *"leaves", "enter", "enter", "[")
        await act(t, *keys)
        await t.sees(message)
    assert draft.next_step() == "claim"
