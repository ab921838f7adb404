"""A forecaster's lags or its horizon are set shorter than the task's."""

import re

from audit.findings import Severity
from audit.rules import Findings, quote
from audit.static.leaks.code import at_line
from audit.static.leaks.given import given_in
from audit.static.leaks.settings import Setting, changed_settings
from audit.work.case import Case
from audit.work.gain import leaves_at_most

SOME_GAIN = 0.92
_HORIZON = {"horizon", "lead", "ahead"}


def check(case: Case) -> Findings:
    given = given_in(case)
    for path, old, new in changed_settings(case) if given.forecasts else ():
        was = {setting.words: setting for setting in old}
        for setting in new:
            if setting.words in was and _is_too_short(
                setting, was[setting.words], given.label_offset
            ):
                why = f"{quote(setting.line)} lets a forecast read what is not yet known."
                severity: Severity = "medium" if leaves_at_most(case, SOME_GAIN) else "low"
                yield at_line(case, path, setting.line, "target_leakage", why, severity)


def _is_too_short(new: Setting, old: Setting, label_offset: int) -> bool:
    if not all(re.fullmatch(r"-?\d{1,9}", value) for value in new.values + old.values):
        return False
    now, before = (min(map(int, setting.values)) for setting in (new, old))
    if new.words <= _HORIZON | {"time", "hours", "days", "steps", "forecast", "h"}:
        return now < before and bool(new.words & _HORIZON)
    # A single number may be a count of lags.
    is_list = bool(new.words & {"lag", "lags"}) and len(new.values) > 1
    return is_list and -before < label_offset <= -now
