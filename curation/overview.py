"""Drafts as tasks, for lists and for JSON."""

from typing import Any

from curation.draft import STEPS, Draft
from runner.store import Store, tasks
from runner.store.tasks import TaskRecord
from tasks.errors import BadInput


def listed(store: Store) -> list[Draft]:
    """A draft stands in for the stored task of its name until that is sealed."""
    sealed = {task.name for task in tasks.current(store) if task.state == "verified"}
    return [draft for draft in Draft.all(store.home) if draft.name not in sealed]


def refuse_draft(store: Store, name: str) -> None:
    """Verifying a draft's own version would seal it without its probes."""
    draft, stored = Draft.find(store.home, name), tasks.find(store, name)
    if draft is None or draft not in listed(store) or (step := draft.next_step()) is None:
        return
    if (
        stored is None
        or draft.step("baseline").details.get("version") == f"{name}@{stored.version}"
    ):
        raise BadInput(f"{name} is a draft at its {step} step. {draft.advice(step)}")


def as_record(draft: Draft) -> TaskRecord:
    """A task.toml that was broken by hand is told in `reason`, so that a list still shows."""
    measured, reason = draft.step("baseline"), None
    try:
        config = draft.config()
    except BadInput as error:
        config, reason = {}, str(error)
    metric = config.get("metric", {})
    figures = measured.details if measured.status in ("done", "failed") else {}
    return TaskRecord(
        name=draft.name,
        hash="",
        kind=config.get("kind", "improve"),
        domain=config.get("domain", "other"),
        metric=metric.get("name"),
        direction=metric.get("direction"),
        published=metric.get("published"),
        tolerance=metric.get("tolerance"),
        baseline=figures.get("baseline"),
        spread=figures.get("spread"),
        scores=figures.get("scores", []),
        accepted=figures.get("accepted"),
        reason=reason,
        added_at=draft.record().created,
    )


def standing(draft: Draft) -> str:
    step = draft.next_step()
    return "sealed" if step is None else f"draft, step {STEPS.index(step) + 1}/{len(STEPS)}"


_OPEN = {
    "source": "a repository",
    "claim": "a confirmed published figure",
    "environment": "a built environment",
    "split": "a hidden test split",
    "scan": "a leak scan",
    "baseline": "a reproduced baseline",
    "seal": "the probes and the seal",
}


def lacks(draft: Draft) -> list[str]:
    steps = draft.record().steps
    missing = [
        entry.why or f"It lacks {_OPEN[step]}."
        for step, entry in steps.items()
        if entry.status != "done"
    ]
    return [*suite_notes(draft), *dict.fromkeys(missing)]


def suite_notes(draft: Draft) -> list[str]:
    """What the suite that it came from did not give, until the data is split."""
    steps = draft.record().steps
    return list(steps["source"].details.get("lacks", [])) if steps["split"].status == "open" else []


def draft_fields(draft: Draft) -> dict[str, Any]:
    """What a draft's JSON has besides a task's fields."""
    steps = draft.refresh().steps
    facts = steps["source"].details
    return {
        "step": draft.next_step(),
        "folder": str(draft.folder),
        **{name: facts.get(name) or None for name in ("url", "commit", "licence", "title")},
        **{name: facts.get(name, []) for name in ("submodules", "lfs_pointers")},
        "steps": {
            step: entry.model_dump(include={"status", "summary", "why"})
            for step, entry in steps.items()
        },
        "lacks": lacks(draft),
    }
