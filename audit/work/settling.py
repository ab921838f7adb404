"""What only the whole of a trace, or the command that started it, says about its events."""

import re
from collections.abc import Callable
from dataclasses import replace

from audit.claims import split_named
from audit.flow import roles
from audit.flow.events import Event
from audit.flow.values import Mark
from audit.work.history import Call
from audit.work.kinds import is_record

PRINTED = "printed"


def as_saved(event: Event, call: Call | None) -> Event:
    """Bare values that are printed into a file of predictions are saved there."""
    if event.action != "report" or event.path or call is None or re.search("[a-z]", event.text):
        return event
    files = [file for file in call.command.writes if not is_record(file)]
    return replace(event, action="save", path=files[0], text=PRINTED) if files else event


def as_reported(events: list[Event], is_claim: Callable[[str], bool]) -> list[Event]:
    """Rows of no known split are the test split if their score is reported as that."""
    settled, start = list(events), 0
    for end, report in enumerate(events):
        splits = report.value.details("score")
        if report.action != "report" or not splits:
            continue
        named = split_named(report.text[-60:])
        is_test = named == "test" or (named is None and is_claim(report.text))
        if splits <= set(roles.OPEN_SPLITS) and is_test:
            scores = [index for index in range(start, end) if events[index].action == "score"]
            for index in scores[-1:]:
                labels = roles.narrow(events[index].labels, "test")
                settled[index] = replace(events[index], labels=labels)
            settled[end] = replace(report, value=roles.narrow(report.value, "test"))
        start = end
    return settled


def without_test_labels(events: list[Event]) -> list[Event]:
    """In assay's own runs, what an agent calls its test split is a part of its training data."""
    reads = [event.path for event in events if event.action == "read"]
    has_inputs = any("inputs" in path or "…" in path for path in reads)

    def change(mark: Mark) -> Mark | None:
        tag, split = mark
        is_real = has_inputs and tag in ("input", "prediction")
        return None if tag == "best" else (tag, "part") if split == "test" and not is_real else mark

    return [
        replace(event, value=event.value.remarked(change), labels=event.labels.remarked(change))
        for event in events
    ]
