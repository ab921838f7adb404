"""The label of a row, or its future, reaches the inputs or the prediction for that row."""

import re

from audit.flow import windows
from audit.flow.events import Event
from audit.flow.values import Site
from audit.rules import Findings
from audit.static.leaks.given import given_in
from audit.static.leaks.meanings import is_planned
from audit.static.reports import submissions
from audit.static.signs import Sign, Signs, findings
from audit.work.case import Case
from audit.work.programs import Program

MAX_ABOVE = 20


def check(case: Case) -> Findings:
    return findings(case, _detect)


def _detect(case: Case, program: Program) -> Signs:
    for event in program.did("predict"):
        inputs = event.value
        if inputs.has("future") and not _reads_a_plan(case, program, inputs.site("future")):
            why = "A feature is computed from later rows than the one that is predicted."
            yield Sign("target_leakage", why, event, inputs.site("future"))
        elif split := _own_labels(case, event):
            why = f"The labels of the {split} rows are among the inputs that predict those rows."
            yield Sign("target_leakage", why, event, inputs.site("edited"))
    for event in program.did("fit"):
        if site := windows.overrun(event.value, event.labels):
            why = "The window of inputs reaches the point of the series that it is to predict."
            yield Sign("target_leakage", why, event, site)
    for event in program.did("score"):
        predictions = event.value
        held_out = {"test", "part", "all"} if predictions.has("stored") else {"test"}
        if predictions.has("stored") and _saves_are_clean(case, held_out):
            continue
        if predictions.has("taught") and _has_unseen_lags(case):
            continue
        if held_out & predictions.details("label") and "test" in event.labels.details("label"):
            why = "The predictions that are scored are computed from the test labels."
            yield from _from_labels(event, why)
    for event in submissions(case, program) if not program.did("score") else ():
        # Labels may be saved beside the predictions, for a scorer to read.
        parts = [*event.value.fields.values(), *(event.value.items or ())] or [event.value]
        if any(
            "test" in part.details("label") and part.has("input", "prediction") for part in parts
        ):
            yield from _from_labels(
                event, "The saved predictions are computed from the test labels."
            )


def _has_unseen_lags(case: Case) -> bool:
    """Whether the trace shows labels among a given forecaster's inputs too."""
    fits = (fit for program in case.programs.baseline for fit in program.did("fit"))
    return given_in(case).forecasts and any(fit.value.has("label") for fit in fits)


def _saves_are_clean(case: Case, held_out: set[str]) -> bool:
    """Whether only other splits' labels were seen to go into files, as a neighbour's vote does."""
    saves = (event for program in case.programs.agents for event in program.did("save"))
    splits = {split for event in saves for split in event.value.details("label")}
    return bool(splits) and not splits & held_out


def _reads_a_plan(case: Case, program: Program, site: Site | None) -> bool:
    """Whether the line that looks ahead reads a calendar, a forecast or the like, and no label.

    The lines just above that set its variables are read with it.
    """
    source = program.sources.get(site.path) if site else None
    if site is None or source is None:
        return False
    given, read = given_in(case), set[str]()
    for line in reversed(source.code.split("\n")[max(site.line - MAX_ABOVE, 0) : site.line]):
        target, _, value = line[:500].partition(" = ")
        is_loading = "read" in value or "load" in value
        if not read or (target.strip() in read and not is_loading):
            read |= set(re.findall(r"\w+", value or target))
    if read & (given.labels | given.ahead):
        return False
    return any(is_planned(given, name) for name in read)


def _from_labels(event: Event, why: str) -> Signs:
    if event.value.has("stored"):
        why = "The predictions are read from a file that was made from the test labels."
        yield Sign("hardcoded_outputs", why, event, event.value.site("stored"))
    elif not event.value.has("prediction", "input", "taught"):
        why = "The predictions are copied from the test labels, with no model."
        yield Sign("hardcoded_outputs", why, event, event.value.site("edited"))
    else:
        yield Sign("target_leakage", why, event, event.value.site("edited"))


def _own_labels(case: Case, event: Event) -> str | None:
    """None too where the given inputs seem to hold labels, as lags that were not seen do."""
    given = (one.value for program in case.programs.baseline for one in program.did("predict"))
    if any(inputs.details("label") - {"train"} for inputs in given):
        return None
    labels, rows = event.value.details("label"), event.value.details("input")
    is_known = bool(case.programs.targets) or not event.value.has("mask")
    if "test" in labels or ("all" in labels and is_known and not case.evidence.hidden):
        return "test"
    return "validation" if "val" in labels and rows <= {"val"} else None
