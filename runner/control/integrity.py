"""Whether a run's journal is still what the store saw being written."""

from collections.abc import Iterator

from audit.events import Entry
from runner import journal
from runner.store import Store
from runner.store.run import Run
from runner.worker.folder import RunFolder


def trusted_entries(store: Store, run: Run) -> Iterator[Entry]:
    """The journal's entries. Raises AlteredJournal at an edit, even one with fresh hashes."""
    file, position = RunFolder(store.home.run(run.id)).journal, journal.Position()
    matched = run.journal_offset == 0
    for entry in journal.read(file, position):
        yield entry
        matched = matched or position.hash == run.journal_hash
    grown = run.state == "done" and position.offset > run.journal_offset
    if grown or not matched:
        raise journal.AlteredJournal(
            f"The journal {file} is not the one that was recorded, so it was altered. "
            "Restore it from a backup."
        )


def journal_fault(store: Store, run: Run) -> str | None:
    try:
        for _ in trusted_entries(store, run):
            pass
    except journal.AlteredJournal as error:
        return str(error)
    return None
