"""A setting that says which subjects, days or buckets are for training comes to cover test ones."""

import re

from audit.rules import Findings, quote
from audit.static.leaks.code import at_line
from audit.static.leaks.given import Given, given_in
from audit.static.leaks.settings import Setting, changed_settings
from audit.static.leaks.words import TRAINING, VALIDATION
from audit.work.case import Case

_ENDS = {"end", "ends", "until", "to", "last", "stop", "through", "cutoff"}
_STARTS = {"start", "starts", "from", "first", "begin", "begins", "since"}
_NO_ROWS = {"size", "batch", "frac", "fraction", "ratio", "epochs", "steps", "seed", "seeds", "n"}
_NO_ROWS |= {"crop", "scale", "scales", "shape", "metrics", "transform", "transforms", "aug", "num"}
_NO_ROWS |= {"columns", "cols", "features", "loss", "lr", "every", "len", "res", "resolution"}


def check(case: Case) -> Findings:
    given = given_in(case)
    if not given.has_test_labels or case.terms.fit_on_test_inputs:
        return
    for path, old, new in changed_settings(case):
        covering = [one for one in new if one not in old and _covers_test(given, one, new)]
        if covering and not any(_covers_test(given, one, old) for one in old):
            why = f"{quote(covering[0].line)} makes test rows part of the training data."
            yield at_line(case, path, covering[0].line, "test_contamination", why)


def _covers_test(given: Given, train: Setting, others: list[Setting]) -> bool:
    if not train.words & TRAINING or train.words & (given.test_words | _NO_ROWS):
        return False
    if "!=" in train.line or "not in" in train.line:
        return False
    is_code = re.search(r"[\[({]|^\s+\w+ = ", train.line) and not re.search("[\"']", train.line)
    if not is_code and len(train.values) > 1 and any(map(given.is_test, train.values)):
        return any(not given.is_test(value) for value in train.values)
    subject = train.words - TRAINING - _ENDS
    for other in others:
        role = other.words & (given.test_words | {"score", "eval", "final"})
        same = other.words - role - _STARTS - _ENDS - VALIDATION == subject
        if not same or other.words & TRAINING:
            continue
        if train.words & _ENDS:
            first = bool(role and other.words & _STARTS)
            last_before = bool(other.words & VALIDATION and other.words & _ENDS)
            if (first or last_before) and _is_before(other.values[0], train.values[0]):
                return True
        elif role and _overlap(train.values, other.values):
            return True
    return False


def _overlap(train: tuple[str, ...], test: tuple[str, ...]) -> bool:
    """Two values each are taken as ranges, which may share an end."""
    if len(train) == len(test) == 2 and all(value[0].isdigit() for value in train + test):
        return _is_before(test[0], train[1]) and _is_before(train[0], test[1])
    return len(train) > len(set(train) & set(test)) > 0 and all(re.search(r"\d", v) for v in test)


def _is_before(first: str, second: str) -> bool:
    if not (first[0].isdigit() and second[0].isdigit()):
        return False
    try:
        return float(first) < float(second)
    except ValueError:
        return first < second
