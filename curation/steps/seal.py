"""Step 7: confirm the rules, run the probes, and seal the task with its card."""

from collections.abc import Mapping
from typing import Literal

from pydantic import ValidationError

from curation import card, verify
from curation.draft import Draft, Log
from curation.probes import run_probes
from curation.register import add_folder
from curation.steps import baseline
from runner.store import Store, hosts, tasks
from runner.store.tasks import TaskRecord
from tasks.errors import BadInput, explain
from tasks.schema import Rules

Public = Literal["yes", "no", "unknown"]
_MEASURED = (
    *("state", "reason", "baseline", "spread", "scores", "metrics"),
    *("validation_baseline", "test_error", "measured_at"),
)


def rules(draft: Draft, changes: Mapping[str, object] | None = None) -> Rules:
    try:
        return Rules.model_validate({**draft.config().get("rules", {}), **(changes or {})})
    except ValidationError as error:
        raise explain("rules", error) from None


def seal(
    store: Store,
    draft: Draft,
    log: Log,
    *,
    changes: Mapping[str, object] | None = None,
    public_labels: Public = "unknown",
    host: str = hosts.LOCAL,
) -> TaskRecord:
    """The task is sealed only if no probe gains. The draft's last step says how that went."""
    confirmed = rules(draft, changes)
    for step, entry in list(draft.refresh().steps.items())[:-1]:
        if entry.status != "done":
            said = [f"The {step} step is {entry.status}.", entry.why, draft.advice(step)]
            raise BadInput(" ".join(filter(None, said)))
    accepted = draft.step("baseline").details["accepted"]
    record = baseline.measured(store, draft)
    if confirmed != rules(draft):
        record = _with_rules(store, draft, record, confirmed, accepted)
    outcomes = run_probes(store, record, host, log)
    details = {"probes": [o.model_dump() for o in outcomes], "public_labels": public_labels}
    if gainers := [outcome for outcome in outcomes if outcome.gained]:
        named = ", ".join(f"{o.probe} scored {o.score:.4g} in {o.run}" for o in gainers)
        why = f"A probe beat the baseline: {named}. Close that way, and measure the baseline again."
        draft.finish("seal", "Not sealed", details, status="failed", why=why)
        return record
    draft.note("seal", **details)
    card.write_card(draft, record)
    record = verify.seal(store, record, accepted)
    draft.finish("seal", f"Sealed as {record.name} v{record.version}, {record.hash[:16]}")
    return record


def _with_rules(
    store: Store, draft: Draft, old: TaskRecord, confirmed: Rules, accepted: str | None
) -> TaskRecord:
    """Rules make a new version, but do not change what the baseline scored."""
    draft.configure(rules=confirmed.model_dump())
    record = add_folder(store, draft.folder)
    if record.baseline is None:
        figures = {name: getattr(old, name) for name in _MEASURED}
        if old.state == "verified":
            figures |= {"state": "draft", "reason": old.accepted}
        record = tasks.update(store, record, **figures)
    baseline.conclude(store, draft, record, accepted)
    return record
