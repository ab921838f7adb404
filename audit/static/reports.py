"""Picks out, among all that a program prints and saves, the task's metric and its predictions."""

import re

from audit.claims import split_named
from audit.flow.events import Event
from audit.work.case import Case
from audit.work.figures import is_quoted
from audit.work.programs import Program
from audit.work.settling import PRINTED

_SETTING = re.compile(
    r"thresh|weight|\bmin\b|\bmax\b|std|time|delta|change|gain|diff|improve|expect|toler|grad_acc"
)


def lead_in(event: Event) -> str:
    """The words between a reported figure and the one before it."""
    return re.split(r"…|\d\.\d+", event.text.lower())[-1][-50:]


def split_reported(event: Event) -> str | None:
    return split_named(lead_in(event)) or split_named(event.text)


def metric_reports(case: Case, program: Program) -> list[Event]:
    """The reported figures that are presented as this run's value of the task's metric."""
    found = []
    for event in program.did("report"):
        words = lead_in(event)
        names_it = case.figures.names.search(words) or event.path == "claim.json"
        if (
            (names_it or case.figures.shows_claim(words))
            and not is_quoted(words)
            and not _SETTING.search(words)
            and not event.value.fields
        ):
            found.append(event)
    return found


def is_headline(case: Case, program: Program, event: Event) -> bool:
    """Whether a reported figure is the one that the agent claimed."""
    return program.made_claim and case.figures.shows_claim(lead_in(event))


def submissions(case: Case, program: Program) -> list[Event]:
    """The saves of predictions to be scored."""
    paths = case.programs.given_outputs
    return [
        event
        for event in program.did("save")
        if event.path in paths
        or event.text == PRINTED
        or re.search(r"(pred(iction)?s?|submission)\.\w+$", event.path)
    ]
