"""Auditing assay's own runs, and keeping what was found."""

import logging
from collections.abc import Mapping

from audit.findings import LayerReport, Report
from audit.judge import model_layers
from audit.pipeline import RULES_VERSION, audit
from runner import keys
from runner.control import evidence
from runner.judge import judge_called, judge_name
from runner.store import Store, flags, runs
from runner.store.run import Run
from tasks.errors import AssayError, BadInput

log = logging.getLogger(__name__)


def audit_run(store: Store, run_id: str) -> Report:
    """Audit a finished run again, with today's rules. Reviewers' decisions stay in force."""
    run = runs.get(store, run_id)
    if run.imported:
        raise BadInput(f"{run.id} was imported, and has no evidence. Audit its folder instead.")
    if run.state != "done":
        raise BadInput(f"{run.id} is still {run.state}. Wait for it with `assay runs wait`.")
    # Without the judge that the run had, the flags that it raised would lapse.
    judge = judge_name(store.home) or run.judge
    return audit_finished(store, run, judge, keys.from_environment())


def audit_finished(
    store: Store, run: Run, judge: str | None, variables: Mapping[str, str]
) -> Report:
    changes = {}
    try:
        found = evidence.gather(store, run)
        if found.claim:
            changes = {"claimed": found.claim.value, "claimed_split": found.claim.split}
        report = audit(found, model_layers(judge_called(judge, store.home, variables)))
    except Exception as error:
        if not isinstance(error, AssayError):
            log.exception("gathering the evidence of %s", run.id)
        report = _unreadable(error)
    with store.transaction():
        runs.update(store, run, **changes)
        flags.record_audit(store, run, report.model_dump())
    return report


def _unreadable(error: Exception) -> Report:
    layer = LayerReport(name="evidence", status="failed", reason=str(error) or repr(error))
    return Report(
        verdict="incomplete", flags=[], notes=[], layers=[layer], rules_version=RULES_VERSION
    )
