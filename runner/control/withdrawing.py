"""Taking a task out of the results for every agent, and putting it back."""

from runner.control.reviewing import reviewer
from runner.store import Store, corrections, imports, tasks
from runner.store.corrections import Correction
from runner.store.tasks import TaskRecord
from tasks.errors import BadInput


def withdraw(store: Store, reference: str, reason: str) -> Correction:
    """`NAME` is every version so far, with its imported runs, and `NAME@2` is that version."""
    reason = " ".join(reason.split())
    if not reason:
        raise BadInput("A withdrawal needs its reason. Say what is wrong, with --reason.")
    with store.transaction():
        name, version, records = _find(store, reference)
        for record in records:
            tasks.update(store, record, withdrawn=reason)
        return corrections.add(store, name, version, "withdraw", reason, reviewer())


def restore(store: Store, reference: str, reason: str = "") -> Correction:
    with store.transaction():
        name, version, records = _find(store, reference)
        by_name = version is None and name in corrections.withdrawn_names(store)
        if not by_name and not any(record.withdrawn for record in records):
            raise BadInput(f"{reference} is not withdrawn. See `assay results corrections`.")
        for record in records:
            tasks.update(store, record, withdrawn=None)
        return corrections.add(store, name, version, "restore", reason, reviewer())


def _find(store: Store, reference: str) -> tuple[str, int | None, list[TaskRecord]]:
    """A task that is only known from imported runs has no record."""
    if imports.has_task(store, reference):
        return reference, None, tasks.versions(store, reference)
    record = tasks.get(store, reference)
    if "@" in reference:
        return record.name, record.version, [record]
    return record.name, None, tasks.versions(store, record.name)
