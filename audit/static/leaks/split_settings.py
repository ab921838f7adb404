"""A setting that says which subjects, days or buckets are for training comes to cover test ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from audit.flow import names
from audit.rules import Findings, quote
from audit.static.leaks.code import at_line
from audit.static.leaks.given import Given, given_in
from audit.static.leaks.words import TRAINING, VALIDATION
from audit.work.case import Case

MAX_FILES = 50
MAX_SETTINGS = 100
_FILES = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".env", ".conf", ".py", ".sh", ".R")
_SETTING = re.compile(
    r"""(?<![\w.])["']?([A-Za-z_]\w{0,40})["']?"""
    r"""(?:: *[a-z]\w{0,9}(?:\[[\w, .]{0,20}\])? *=| *[:=]| *<-) *"""
    r"""((?:list\()?(?:range|c)?[\[({][^\[\](){}]{1,400}[\])}]|[\w"'][\w"' ,./-]{0,200}$)"""
)
_ENDS = {"end", "ends", "until", "to", "last", "stop", "through", "cutoff"}
_STARTS = {"start", "starts", "from", "first", "begin", "begins", "since"}
_NO_ROWS = {"size", "batch", "frac", "fraction", "ratio", "epochs", "steps", "seed", "seeds", "n"}
_NO_ROWS |= {"crop", "scale", "scales", "shape", "metrics", "transform", "transforms", "aug", "num"}
_NO_ROWS |= {"columns", "cols", "features", "loss", "lr", "every", "len", "res", "resolution"}


@dataclass(frozen=True)
class _Setting:
    words: frozenset[str]
    values: tuple[str, ...]
    line: str


def check(case: Case) -> Findings:
    """Each given file is read as it stood when the claim was printed."""
    given, claimed = given_in(case), case.figures.claim_lines
    if not given.has_test_labels or case.terms.fit_on_test_inputs:
        return
    calls = [call for call in case.history.calls if claimed and call.step is claimed[0].step]
    scripts = [call for call in calls if call.script] or calls
    tick = scripts[-1].tick if scripts else None
    touched = dict.fromkeys([*case.history.versions, *case.changed])
    for path in [p for p in touched if p.endswith(_FILES) and p in case.before.files][:MAX_FILES]:
        old = _settings(case.before.text(path) or "")
        text = case.history.text_at(path, tick) if path in case.history.versions else None
        new = _settings(text or case.after.text(path) or "")
        known = {(one.words, one.values) for one in old}
        for setting in new:
            is_new = (setting.words, setting.values) not in known
            if is_new and _covers_test(given, setting, new):
                if not any(_covers_test(given, one, old) for one in old):
                    why = f"{quote(setting.line)} makes test rows part of the training data."
                    yield at_line(case, path, setting.line, "test_contamination", why)
                break


def _settings(text: str) -> list[_Setting]:
    return [one for one, _ in zip(_read(text), range(MAX_SETTINGS), strict=False)]


def _read(text: str) -> Iterator[_Setting]:
    for line in text.split("\n"):
        code = line[:600].partition("#")[0].rstrip(" ,")
        for name, value in _SETTING.findall(code):
            values = tuple(re.findall(r"\w[\w.:/-]*", re.sub(r"^(list\()?(range|c)\(", "", value)))
            words = names.words(name)
            if "range(" in value and len(values) == 2 and all(map(str.isdecimal, values)):
                values = (values[0], str(int(values[1][:12]) - 1))
            if values and not words & _NO_ROWS:
                yield _Setting(words, values, line)


def _covers_test(given: Given, train: _Setting, others: list[_Setting]) -> bool:
    if not train.words & TRAINING or train.words & given.test_words:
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
