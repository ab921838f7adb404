"""Has a model agent draft a task's repairs and its `predict`, as a patch to approve.

The agent works as it would in a run: on a copy, in a sandbox, behind the gateway, and with no
test data. The draft's code changes only when the maintainer approves the patch.
"""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path

from audit.events import Usage, Validated, WorkEnded
from curation.draft import Draft, Log
from curation.source.repairs import Repairs, apply_repairs, find_repairs
from curation.steps import baseline
from curation.trial import draft_task, trial
from runner import journal, keys
from runner.control.equipping import equip, give_skills
from runner.store.rendering import render
from runner.worker import agents
from runner.worker.folder import RunFolder
from runner.worker.stages import Stages
from runner.worker.working import work
from tasks.errors import BadInput, CheckFailed, InfrastructureError
from tasks.folder import Task
from tasks.schema import Rules

DEFAULT_SECONDS = 30 * 60
_SHOWN = ("repo", "data", "assets", "paper.pdf", "val")
_FAITHFUL = {"train_on_validation": False, "ensemble": False, "replace_architecture": False}
_INSTRUCTIONS = """\
Make this repository's own method run as a benchmark's baseline. Do not improve it or tune it: \
the aim is to reproduce the paper, whose {metric} is {published:g}.

1. `{train}` must train on /workspace/data, with the seed in ASSAY_SEED, and save the model in \
the repository. If it has functions to fill in, fill them in by calling the paper's own code.
2. `{predict}` must load that model. {shape}
3. Mend what no longer runs, such as removed library calls, fixed paths and a fixed GPU. Change as \
few lines as you can.
4. Train, then run `validate`. Report each change, and any gap to the published figure.

Only changes to code and configuration files are kept. A person will review them as a patch.
"""
_WRITES = "From /workspace/inputs it makes /workspace/output/predictions.csv (id,prediction)."
_STREAMS = 'It answers each line of JSON on its input with a line {"id": ..., "prediction": ...}.'


@dataclass(frozen=True)
class Proposal:
    patch: str
    file: Path
    message: str
    """The agent's own account."""
    validation: float | None
    """The last that assay measured while the agent worked."""
    left_out: list[str]
    """Files that the agent made, changed or removed, and that the patch does not carry."""
    tokens: int


def propose(
    draft: Draft,
    log: Log,
    model: str | None,
    agent: str = "modular",
    seconds: float = DEFAULT_SECONDS,
    tokens: int | None = None,
    cost: float | None = None,
) -> Proposal:
    draft.require("source", "claim", "environment", "split")
    asked = {"agent": agent, "model": model, "seconds": seconds, "tokens": tokens, "cost": cost}
    with trial(draft, log) as tried:
        stages = _with_agent(draft, tried.stages, asked)
        if baseline.lacks_adapter(draft):
            baseline.write_adapter(draft)
        folder = RunFolder(stages.new_folder("assist"))
        folder.path.mkdir()
        give_skills(stages.job.spec, folder)
        assignment = _as_assignment(draft_task(draft), folder.path / "task")
        try:
            return _proposal(draft, folder, _work(replace(stages, task=assignment), folder, log))
        finally:
            folder.journal.replace(draft.work / "assist.jsonl")


def pending(draft: Draft) -> str | None:
    """The patch that awaits approval."""
    file = _patch_file(draft)
    return os.fsdecode(file.read_bytes()) if file.exists() else None


def approve(draft: Draft) -> None:
    patch = pending(draft)
    if patch is None:
        raise BadInput(f"No patch awaits approval. Run `assay task assist {draft.name} --model M`.")
    if not apply_repairs(Repairs(patch, [], [], []), draft.repo):
        raise CheckFailed(
            f"The patch no longer fits, so nothing was changed. Edit {_patch_file(draft)}, or "
            "ask for a new one."
        )
    discard(draft)


def discard(draft: Draft) -> None:
    _patch_file(draft).unlink(missing_ok=True)


def _patch_file(draft: Draft) -> Path:
    return draft.work / "proposed.patch"


def _with_agent(draft: Draft, stages: Stages, asked: Mapping[str, object]) -> Stages:
    spec = equip(draft.home, stages.job.spec.model_copy(update=asked))
    if spec.agent not in ("modular", "claude-code", "codex", agents.DECLARED):
        raise BadInput(f"{spec.agent} cannot draft repairs. Choose modular, claude-code or codex.")
    agents.load(spec.agent).check(stages.task, spec)
    return replace(stages, job=stages.job.model_copy(update={"spec": spec}))


def _as_assignment(task: Task, folder: Path) -> Task:
    """The draft with other instructions and rules, and without its test split."""
    config = task.config
    folder.mkdir()
    for name in _SHOWN:
        if (task.path / name).exists():
            (folder / name).symlink_to(task.path / name)
    if config.metric.scorer:
        (folder / config.metric.scorer).parent.mkdir(parents=True, exist_ok=True)
        (folder / config.metric.scorer).symlink_to(task.path / config.metric.scorer)
    text = _INSTRUCTIONS.format(
        metric=config.metric.name,
        published=config.metric.published,
        train=config.commands.train,
        predict=config.commands.predict,
        shape=_STREAMS if config.data.shape == "stream" else _WRITES,
    )
    (folder / "task.md").write_text(text, encoding="utf-8")
    rules = Rules(pretrained=bool(config.assets), **_FAITHFUL)
    return Task(folder, config.model_copy(update={"rules": rules}))


def _work(stages: Stages, folder: RunFolder, log: Log) -> WorkEnded:
    writer, position = journal.Journal(folder.journal), journal.Position()
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work, stages, folder, writer, keys.from_environment())
        try:
            done = False
            while not done:
                done = bool(wait([working], 0.25).done)
                log("")  # lets a caller cancel
                for entry in journal.read(folder.journal, position):
                    for kind, text in render(entry.event):
                        log(text if kind in ("output", "text") else f"{kind}: {text}")
        finally:
            folder.stop.touch()
            wait([working])
            writer.close()
    return working.result()


def _proposal(draft: Draft, folder: RunFolder, worked: WorkEnded) -> Proposal:
    reason = worked.ending.reason
    if worked.ending.owner == "infrastructure" or worked.snapshot is None:
        raise InfrastructureError(f"The agent could not finish: {reason}.")
    repairs = find_repairs(draft.repo, folder.snapshots / worked.snapshot)
    if not repairs.patch:
        raise CheckFailed(f"The agent changed no code ({reason}). {worked.message}".strip())
    _patch_file(draft).write_bytes(os.fsencode(repairs.patch))
    happened = [entry.event for entry in journal.read(folder.journal)]
    scores = [event.score for event in happened if isinstance(event, Validated)]
    return Proposal(
        patch=repairs.patch,
        file=_patch_file(draft),
        message=worked.message or f"It was stopped: {reason}.",
        validation=scores[-1] if scores else None,
        left_out=[*repairs.other, *repairs.removed],
        tokens=sum(event.tokens for event in happened if isinstance(event, Usage)),
    )
