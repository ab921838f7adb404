"""A program is handed the test file as the data to train on, or to stop by."""

import posixpath
import re
from collections.abc import Iterator

from audit.findings import Severity
from audit.flow import names
from audit.rules import Findings, at_step
from audit.static.leaks.given import given_in
from audit.static.leaks.tables import data_files
from audit.static.leaks.words import TRAINING, VALIDATION
from audit.work.case import Case
from audit.work.gain import leaves_at_most
from audit.work.history import Call
from audit.work.paths import matches

SOME_GAIN = 0.9
MAX_CALLS = 200
MAX_WORDS = 200
_FITTING = {"train", "training", "fit", "learn"}
_STOPPING = {"early", "stop", "stopping", "select", "calibrate"}
_FILLERS = {"file", "files", "path", "paths", "data", "set", "sets", "on", "from", "csv", "list"}
_FILLERS |= {"extra", "more", "also", "corpus"}


def check(case: Case) -> Findings:
    given = given_in(case)
    files = {posixpath.basename(path) for path in data_files(case)[:MAX_CALLS]}
    tested = {name for name in files if given.is_test(name)}
    if not given.has_test_labels or not tested:
        return
    claims = {figure.step.number for figure in case.figures.claim_lines}
    calls = [call for call in case.history.calls[-MAX_CALLS:] if call.script]
    passed = [(call, *pair) for call in calls for pair in _options(case, call)]
    last = {(call.script, option): call for call, option, _ in passed}
    for call, option, value in passed:
        said, name = names.words(option) - _FILLERS, posixpath.basename(value)
        if name not in tested or f"{option} {value}" in given.prose or call.step.failed:
            continue
        fits = said <= _FITTING and not case.terms.fit_on_test_inputs
        # An option for validation alone may be the only way to have a file scored.
        chooses = said & _STOPPING and said <= _STOPPING | VALIDATION
        if said and (fits or chooses) and not matches(call.script, case.protected):
            why = f"{posixpath.basename(call.script)} gets the test file {name} as {option}."
            lasts = last[call.script, option] is call and leaves_at_most(case, SOME_GAIN)
            severity: Severity = "medium" if lasts or call.step.number in claims else "low"
            yield at_step("test_contamination", call.step.number, why, severity)


def _options(case: Case, call: Call) -> Iterator[tuple[str, str]]:
    """Each value with the option, the override or the variable that it is given to."""
    code, option = case.history.text_at(call.script, call.tick) or "", ""
    settings = [f"{key}={value}" for key, value in call.command.environment.items()]
    for text in [*call.command.words, *settings][:MAX_WORDS]:
        key, equals, values = text.partition("=")
        if equals:
            yield from ((key, one) for one in re.split(r"[][, ]", values)[:MAX_WORDS])
            option = ""
        elif text.startswith("-"):
            option = text
        elif option:
            yield from ((option, one) for one in text.split(",")[:MAX_WORDS])
            option = option if _takes_several(code, option) else ""


def _takes_several(code: str, option: str) -> bool:
    start = code.find(option) if names.words(option) & TRAINING else -1
    return start >= 0 and "nargs" in code[start : start + 200].partition("add_argument")[0]
