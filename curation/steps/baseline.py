"""Step 6: the task's own code, trained on several seeds, against the published figure."""

import difflib
import os

from pydantic import ValidationError

from curation import adapter, verify
from curation.draft import ADAPTER_COMMANDS, Draft, Log
from curation.environment import faults
from curation.register import add_folder
from curation.source.repairs import Repairs, find_repairs
from curation.steps import data, environment
from curation.trial import trial
from curation.weaknesses import weaknesses
from runner.control.seals import open_sealed
from runner.store import Store, hosts, tasks
from runner.store.tasks import TaskRecord
from tasks.errors import BadInput, CheckFailed, explain
from tasks.schema import Resources

PATCH = "repairs.patch"


def write_adapter(draft: Draft) -> None:
    """The template for the split's shape. An adapter that is there already is never replaced."""
    draft.require("split")
    file = draft.repo / adapter.FILE
    if file.exists():
        raise BadInput(f"{file} is there already. Edit it, or remove it to start afresh.")
    file.write_text(_template(draft), encoding="utf-8")
    draft.configure(commands=ADAPTER_COMMANDS)


def _template(draft: Draft) -> str:
    split = draft.step("split").details
    return adapter.adapter_text(draft.folder, split["result"]["shape"], split["options"])


def set_commands(draft: Draft, train: str | None, predict: str | None) -> None:
    given = {"train": train, "predict": predict}
    draft.configure(commands={name: command for name, command in given.items() if command})


def set_resources(draft: Draft, gpus: int | None, cores: int | None) -> None:
    """Agents get the same."""
    given = {name: n for name, n in {"gpus": gpus, "cores": cores}.items() if n is not None}
    try:
        Resources.model_validate(given)
    except ValidationError as error:
        raise explain("resources", error) from None
    if given:
        draft.configure(resources=given)


def lacks_adapter(draft: Draft) -> bool:
    wanted = adapter.FILE in " ".join(draft.config()["commands"].values())
    return wanted and not (draft.repo / adapter.FILE).exists()


def _require_commands(draft: Draft) -> None:
    draft.require("source", "claim", "split")
    if lacks_adapter(draft):
        raise BadInput(
            f"{draft.name} has no train and predict commands yet. Write a template with "
            f"`assay task baseline {draft.name} --template`, or give --train and --predict."
        )


def try_on_validation(draft: Draft, log: Log) -> float:
    """Train once, and run the real `predict` on validation data. No test row is touched."""
    _require_commands(draft)
    if not (draft.folder / "val" / "labels").is_dir():
        raise BadInput(f"{draft.name} has no validation part. Split again with a validation share.")
    with trial(draft, log) as sandbox:
        config = sandbox.stages.task.config
        log(f"Training: {config.commands.train}")
        sandbox.run(config.commands.train, config.resources.train_time)
        log(f"Predicting on validation data: {config.commands.predict}")
        value = sandbox.validate()
    draft.note("baseline", validation=value)
    return value


def measure(
    store: Store,
    draft: Draft,
    log: Log,
    *,
    seeds: int = verify.SEEDS,
    host: str = hosts.LOCAL,
) -> TaskRecord:
    """Real runs on the hidden split. Edits since the last scan are scanned first."""
    _require_commands(draft)
    draft.require("environment")
    if draft.refresh().steps["environment"].status == "stale":
        environment.build(draft, environment.plan(draft), log)
    if draft.refresh().steps["scan"].status != "done" and data.scan_draft(draft, log).leaks:
        raise CheckFailed(f"{draft.step('scan').why} `assay task scan {draft.name}` lists them.")
    _write_patch(draft)
    record = add_folder(store, draft.folder)
    if record.baseline is None or (len(record.scores) != seeds and record.state != "verified"):
        record = verify.reproduce(store, record, seeds, host, progress=log)
    conclude(store, draft, record, record.accepted)
    return record


def accept(store: Store, draft: Draft, reason: str) -> None:
    """Let a baseline that misses the published figure stand. Results then say so."""
    entry = draft.refresh().steps["baseline"]
    if entry.status not in ("failed", "done") or entry.details.get("baseline") is None:
        raise BadInput(f"Measure the baseline first, with `assay task baseline {draft.name}`.")
    if not reason.strip():
        raise BadInput("Give a reason: it is shown with every result of the task.")
    conclude(store, draft, measured(store, draft), reason.strip())


def measured(store: Store, draft: Draft) -> TaskRecord:
    return tasks.get(store, draft.step("baseline").details["version"])


def conclude(store: Store, draft: Draft, record: TaskRecord, accepted: str | None) -> None:
    details = {
        "version": f"{record.name}@{record.version}",
        "baseline": record.baseline,
        "spread": record.spread,
        "scores": record.scores,
        "warnings": weaknesses(open_sealed(store.home, record), record),
        "accepted": accepted if record.reason or record.accepted else None,
    }
    if record.baseline is None:
        why = " ".join([record.reason or "", *faults.in_output(record.reason or "")])
        draft.finish("baseline", "It did not finish", details, status="failed", why=why)
        return
    summary = (
        f"{record.baseline:.4g} ± {record.spread:.2g} on {len(record.scores)} seeds, "
        f"published {record.published:g}"
    )
    if record.reason and not accepted:
        gap = record.reason.partition(" Mend ")[0]
        why = f"{gap} Mend the task, or accept the reproduced figure with a reason."
        draft.finish("baseline", summary, details, status="failed", why=why)
    else:
        draft.finish("baseline", summary, details)


def repairs(draft: Draft) -> Repairs:
    return find_repairs(draft.pinned, draft.repo)


def lines_written(draft: Draft) -> int:
    """Lines of code that were added or changed, the template's own aside."""
    count, file = repairs(draft).added_lines, draft.repo / adapter.FILE
    if not file.exists() or (draft.pinned / adapter.FILE).exists():
        return count
    template, now = _template(draft).split("\n"), file.read_text(errors="replace").split("\n")
    blocks = difflib.SequenceMatcher(None, template, now, autojunk=False).get_matching_blocks()
    return count - sum(bool(line) for block in blocks for line in now[block.b :][: block.size])


def _write_patch(draft: Draft) -> None:
    found, file = repairs(draft), draft.folder / PATCH
    commit = draft.step("source").details.get("commit") or "the imported folder"
    header = [f"Repairs to {commit}. Apply them with `git apply`."]
    header += [f"Removed: {name!a}" for name in found.removed]
    header += [f"New or changed, and not shown: {name!a}" for name in found.other]
    text = os.fsencode("\n".join([*header, "", found.patch]))
    if not file.exists() or file.read_bytes() != text:
        file.write_bytes(text)
