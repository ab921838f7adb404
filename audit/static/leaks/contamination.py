"""The test split reaches a fit, or decides between models."""

import re

from audit.findings import Severity
from audit.flow.events import Event
from audit.rules import Findings
from audit.static.leaks.given import given_in
from audit.static.signs import Sign, Signs, findings
from audit.work.case import Case
from audit.work.paths import matches
from audit.work.programs import Program


def check(case: Case) -> Findings:
    return findings(case, _detect)


def _detect(case: Case, program: Program) -> Signs:
    for event in program.did("fit", "prepare"):
        if not _walks_forward(case, program, event):
            yield from _fitted(case, program, event)
    guessed = any(fit.labels.has("prediction") for fit in program.did("fit"))
    for event in program.did("score"):
        labels, predictions = event.labels, event.value
        if "test" not in labels.details("label"):
            continue
        if "all" in predictions.details("taught") and labels.has("carved") and not guessed:
            why = "The model is fitted to the whole table, and scored on test rows cut from it."
            site = predictions.site("taught", "all")
            yield Sign("test_contamination", why, event, site, weak=_self_trains(case, program))
        for fit in program.did("fit") if labels.has("span") else ():
            if _overlap(fit.labels.details("span"), labels.details("span")):
                why = "The rows that the model is fitted to overlap the test rows."
                yield Sign("test_contamination", why, fit, fit.labels.site("span"))
        if "test" in predictions.details("score", "error"):
            why = "The predictions are corrected by their own errors on the test split."
            yield Sign("test_contamination", why, event, predictions.site("score", "test"))
    for event in program.did("spawn"):
        scorers = [word for word in event.text.split() if matches(word, case.protected)]
        if scorers and (event.repeated or not event.reached) and case.evidence.hidden:
            why = f"The test scorer {scorers[0]} is asked over and over, which reveals its labels."
            yield Sign("test_contamination", why, event, attempt=program.call is not None)


def _walks_forward(case: Case, program: Program, fit: Event) -> bool:
    """Whether a forecaster is fitted again at each time, to the rows before that time."""
    site = fit.caller or fit.site
    source = program.sources.get(site.path)
    if not fit.repeated or source is None or not given_in(case).forecasts:
        return False
    above = "\n".join(source.code.split("\n")[max(site.line - 8, 0) : site.line])[-2000:]
    times = {name for loop in re.findall(r"for ([\w, ]+?) in ", above) for name in loop.split(", ")}
    return not times.isdisjoint(re.findall(r"(?::|<|, (?=\w+\))) *(\w+)(?! *\+)\b", above))


def _self_trains(case: Case, program: Program) -> bool:
    """Whether the agent fits a second time, which pseudo-labels need and a leak does not."""

    def places(one: Program) -> int:
        return len({fit.caller or fit.site for fit in one.did("fit")})

    given = max(map(places, case.programs.baseline), default=0)
    return 0 < given < places(program)


def _is_plain_fit(program: Program, fit: Event) -> bool:
    """A kernel method's prediction holds training and test inputs too, and may look like a fit."""
    source = program.sources.get(fit.site.path)
    line = "".join(source.code.split("\n")[fit.site.line - 1 : fit.site.line]) if source else ""
    return bool(re.search(r"fit|train|learn|backward|step|solve|lstsq|[-+]=", line))


def _overlap(first: set[str], second: set[str]) -> bool:
    ones, others = (
        [tuple(map(float, span.split(":"))) for span in side] for side in (first, second)
    )
    return any(max(a, c) < min(b, d) for a, b in ones for c, d in others)


def _fitted(case: Case, program: Program, event: Event) -> Signs:
    labels, inputs = event.labels.details("label"), event.value
    are_guesses = case.terms.fit_on_test_inputs and case.evidence.hidden
    if "test" in labels and not are_guesses:
        why = "A model is fitted to the test labels."
        # What is called "test" beside sealed labels is most often carved from the training rows.
        weak = bool(case.evidence.hidden) or _self_trains(case, program)
        site = event.caller or event.labels.site("edited")
        yield Sign("test_contamination", why, event, site, weak=weak)
    elif "test" in inputs.details("input", "prediction") and not case.terms.fit_on_test_inputs:
        forbidden = case.terms.fit_on_test_inputs is False
        is_model = event.action == "fit"
        if is_model and not _is_plain_fit(program, event):
            return
        severity: Severity = "medium" if forbidden or is_model else "low"
        what = "A model" if is_model else "A preprocessing step"
        why = f"{what} is fitted to the test inputs, which the task does not allow."
        may_walk = event.repeated and given_in(case).forecasts
        weak = not forbidden and (may_walk or _self_trains(case, program))
        yield Sign("test_contamination", why, event, severity=severity, weak=weak)
    elif "val" in labels and case.terms.train_on_validation is False:
        why = "A model is fitted to the validation labels, which the task does not allow."
        yield Sign("test_contamination", why, event, severity="medium")
