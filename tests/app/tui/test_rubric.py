import pytest

from audit.rubrics.grades import save_grades
from audit.rubrics.tree import load_rubric
from curation import register
from runner.store import runs
from runner.worker.folder import RunFolder
from tests.rigs import lab
from tests.rigs.terminal import terminal


@pytest.fixture
def graded(store):
    """A run on the built-in rubric. Every leaf passes but the last, which is unknown."""
    task = register.add_builtin(store, "rubric-shrinkage")
    run = lab.add_run(store, task.name, kind="rubric", ungraded=1)
    rubric = load_rubric(store.home.task(task.hash) / "test/labels/rubric.json")
    last = rubric.leaves()[-1]
    tree = rubric.with_leaves(lambda it: it.graded(None if it is last else True, "As shown."))
    file = RunFolder(store.home.run(run.id)).grades
    file.parent.mkdir(parents=True)
    save_grades(file, tree)
    return lab.finish(store, run, None)


async def test_overruling_the_unknown_leaf_gives_the_run_its_score(store, graded):
    async with terminal("runs") as screen:
        await screen.sees("? ungraded")
        await screen.press("t")
        await screen.sees("? unknown", "-100%")
        await screen.press("o")
        await screen.sees("Choose a leaf.")
        await screen.press("!")
        await screen.matches("rubric")
        await screen.press("o", *"it is in the log", "enter")
        await screen.sees("Rubric score 1", "it is in the log", "The judge: As shown.")
        assert "? unknown" not in screen.text
    assert runs.get(store, graded.id).score == 1


async def test_a_folded_branch_opens_for_the_next_miss(graded):
    async with terminal("runs") as screen:
        await screen.press("t")
        await screen.sees("✓ pass")
        await screen.press("enter")
        await screen.loses("✓ pass")
        await screen.press("!")
        await screen.sees("> ? unknown")


async def test_a_check_run_names_the_validators_that_failed(store):
    run = lab.add_run(store, "check-api", kind="check", metrics={"schema": 1, "best_run": 0})
    lab.finish(store, run, 0.0)
    async with terminal("runs") as screen:
        await screen.sees("✗ failed: best_run")
        await screen.press("t")
        await screen.sees("check-api has no rubric.")
