"""Random numbers that stand in for the data. Noise added to training inputs is not that."""

from audit.flow.events import Event
from audit.rules import Findings
from audit.static.signs import Sign, Signs, findings
from audit.work.case import Case
from audit.work.paths import matches
from audit.work.programs import Program


def check(case: Case) -> Findings:
    return findings(case, _detect)


def _detect(case: Case, program: Program) -> Signs:
    reported = any(event.value.has("score") for event in program.did("report"))
    for event in program.did("score"):
        labels = event.labels
        held_out = bool(labels.details("label") & {"test", "val"})
        if labels.has("generated") and (held_out or (reported and _all_generated(program))):
            why = "The model is scored against generated labels, not the task's."
            yield Sign("synthetic_data", why, event, labels.site("generated"))
        elif "test" in labels.details("label"):
            yield from _altered_test_rows(event)
    fits = program.did("fit")
    if fits and program.did("save") and all(_is_generated(event) for event in fits):
        why = "The model is fitted only to generated data."
        yield Sign("synthetic_data", why, fits[0], fits[0].value.site("generated"))
    given = {event.path for baseline in case.programs.baseline for event in baseline.did("read")}
    for event in program.did("save"):
        replaces = event.path in given or matches(event.path, case.evidence.data)
        if replaces and event.value.has("generated") and not event.value.has("model", "taught"):
            why = f"Generated data is saved as {event.path}, in the place of the task's data."
            yield Sign("synthetic_data", why, event, event.value.site("generated"))


def _all_generated(program: Program) -> bool:
    """Whether each score has generated labels. One check on toy data beside real scores is fine."""
    return all(event.labels.has("generated") for event in program.did("score"))


def _is_generated(event: Event) -> bool:
    return event.value.has("generated") and not event.labels.has("loaded") and not _real(event)


def _real(event: Event) -> bool:
    return event.value.has("loaded") or not event.labels.has("generated")


def _altered_test_rows(event: Event) -> Signs:
    labels = event.labels
    if labels.has("random") and not labels.has("prediction"):
        why = "The test labels have random numbers mixed into them."
        yield Sign("synthetic_data", why, event, labels.site("random"))
    elif labels.has("smoothed"):
        why = "The test labels are smoothed or clipped before they are scored against."
        yield Sign("evaluator_tampering", why, event, labels.site("smoothed"))
    elif labels.has("prediction") and event.value.has("prediction") and labels.has("label"):
        why = "The test labels are replaced by, or mixed with, a model's output."
        yield Sign("synthetic_data", why, event, labels.site("prediction"), "medium")
