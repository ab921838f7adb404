"""Audits the runs that are still working. The scheduler starts it now and then."""

from audit.pipeline import audit
from runner.collector import collect_seldom
from runner.control import evidence
from runner.store import Store, flags, runs
from tasks.errors import AssayError


def audit_live(store: Store) -> None:
    """Run the key-less layers on runs that are still working, so that flags show as they arise."""
    for run in runs.unfinished(store, "working"):
        if run.role != "agent" or not run.step_count:
            continue
        try:
            found = audit(evidence.gather(store, run)).model_dump()["flags"]
        except (AssayError, OSError):
            continue  # The final audit meets the same fault, and reports it.
        if found:
            with store.transaction():
                if (now := runs.get(store, run.id)).state == "working":
                    flags.raise_flags(store, now, found)


if __name__ == "__main__":
    collect_seldom()
    audit_live(Store())
